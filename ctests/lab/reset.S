/* SPDX-License-Identifier: BSD-3-Clause
 * Bochs's whole firmware: it enters a kernel that is already in memory, by the PVH protocol.
 * bochs.sh defines the names in capitals that are not defined here. */
#define ROM 0xffff0000
#define IN_ROM(label) (ROM + label - start)
#define TABLES 0x8000
#define IN_RAM(label) (TABLES + label - start_info)
#define CODE 8
#define DATA 16
#define PAGE 4096
#define USABLE 1

    .code16
start:
    lgdtl %cs:gdt_pointer - start
    mov %cr0, %eax
    and $0x9fffffff, %eax /* caches on */
    or $1, %eax           /* protected mode */
    mov %eax, %cr0
    ljmpl $CODE, $IN_ROM(protected)

    .code32
protected:
    mov $DATA, %eax
    mov %eax, %ds
    mov %eax, %es
    mov %eax, %ss

    /* Bochs 2.7 loads an image into consecutive blocks of its own memory, but gives those to the
     * guest in the order of first use. So the image must be touched first, and in order. */
    mov $IMAGE, %esi
1:  mov (%esi), %eax
    add $PAGE, %esi
    cmp $RAMDISK + RAMDISK_SIZE + PAGE, %esi
    jb 1b

    mov $IN_ROM(start_info), %esi
    mov $TABLES, %edi
    mov $tables_end - start_info, %ecx
    rep movsb
    mov $TABLES, %ebx
    mov $ENTRY, %eax
    jmp *%eax

    .balign 8
gdt:
    .quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff
gdt_pointer:
    .word gdt_pointer - gdt - 1
    .long IN_ROM(gdt)

    .balign 8
start_info:
    .long 0x336ec578, 1, 0, 1 /* magic, version, flags, modules */
    .quad IN_RAM(module), IN_RAM(arguments), 0, IN_RAM(memory_map)
    .long 2, 0 /* entries of the map */
module:
    .quad RAMDISK, RAMDISK_SIZE, 0, 0
memory_map:
    .quad 0, 0x9f000, USABLE
    .quad 0x100000, MEMORY - 0x100000, USABLE
arguments:
    .asciz ARGUMENTS
tables_end:

    .code16
    .org 0xfff0
    jmp start
    .org 0x10000
