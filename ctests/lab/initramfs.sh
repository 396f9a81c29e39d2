# SPDX-License-Identifier: BSD-3-Clause
# The guest's file system. Part of `guest`, whose variables it shares.
# shellcheck shell=bash disable=SC2154

# Uncompressed, because the emulated CPU would have to unpack it.
archive_folder() {
    (cd "$1" && find . -print0 | cpio --create --null --format=newc --owner=0:0 --quiet)
}

build_base_archive() {
    local folder=$1 root=$1/root
    mkdir -p "$root"/{dev,etc,proc,root,sbin,sys,tmp,usr/sbin}
    tar -C "$sysroot" -c --exclude={'*.a',gconv,include,pkgconfig,doc,man,lintian,initramfs-tools} . |
        tar -C "$root" -x
    install -m 755 "$lab_source/init" "$root/init"
    # Debian 13's packages have these only under /usr.
    [[ -e $root/bin ]] || ln -s usr/bin usr/lib "$root"
    ln -s busybox "$root/bin/sh"
    printf '%s\n' root:x:0:0::/root:/bin/sh tester:x:1000:1000::/tmp:/bin/sh >"$root/etc/passwd"
    printf '%s\n' root:x:0: tester:x:1000: >"$root/etc/group"
    archive_folder "$root" >"$folder/base.cpio"
    rm -rf "$root"
}

install_prefix() {
    local destination=$1 stage=$build_folder/$target/stage file
    for file in "$stage"/bin/* "$stage"/lib/*.so "$stage"/lib/*.so.*; do
        (cd "$stage" && mkdir -p "$destination" &&
            cp -RP --parents "${file#"$stage"/}" "$destination")
    done
}

# Prints the libraries that the programs in PATH... need, and that the sysroot lacks.
missing_libraries() {
    local path
    { find -L "$@" -type f \( -executable -o -name '*.so*' \) -exec ldd {} + 2>/dev/null || true; } |
        awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u | while read -r path; do
        [[ -e $sysroot$path || -e $sysroot/usr$path ]] || realpath --no-symlinks "$path"
    done
}

copy_from_host() {
    ((${#host_paths[@]})) || return 0
    { printf '%s\n' "${host_paths[@]}" && missing_libraries "${host_paths[@]}" "${added_paths[@]}"; } |
        sed 's|^/||' | tar -C / -c --dereference --hard-dereference --files-from=- | tar -C "$1" -x
}

# Our tool is its own launcher, so Valgrind's need only exist.
install_simulator() {
    local folder=$build_folder/$target/stage/lib/pmudirect
    [[ -d $folder ]] || return 0
    cp -RL "$folder" "$1/opt/pmudirect/lib"
    host_paths+=(/usr/bin/valgrind*)
}

# Single quotes are the only quoting that bash and the guest's shell read alike.
print_command_script() {
    local argument
    # Bochs's serial port keeps to its speed.
    [[ $uses_bochs == no ]] || echo 'stty 115200 <&1'
    printf exec
    for argument in "${guest_command[@]}"; do
        printf " '%s'" "${argument//\'/\'\\\'\'}"
    done
    echo
}

populate_run_root() {
    local root=$1
    mkdir -p "$root"/{etc,modules,tests}
    install_prefix "$root/opt/pmudirect"
    [[ $uses_bochs == no ]] || install_simulator "$root"
    copy_from_host "$root"
    install_modules "$root/modules"
    ((${#added_paths[@]} == 0)) || cp -RL -t "$root/tests" -- "${added_paths[@]}"
    print_command_script >"$root/etc/command"
    ln -s "/dev/$output_port" "$root/etc/output-port"
    chmod -R u+w,a+rX "$root"
    chmod 1777 "$root/tests"
}

# The kernel unpacks concatenated archives in turn, so the unchanging one is built once.
write_initramfs() {
    local initramfs=$1 base
    base=$package_folder/cache/base-$(cat "$lab_source"/{init,initramfs.sh} | digest)
    build_once "$base" build_base_archive
    populate_run_root "$run_folder/root"
    cp "$base/base.cpio" "$initramfs"
    archive_folder "$run_folder/root" >>"$initramfs"
}
