#include "src/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local int mishap;

void pmud_note_unread_file(void)
{
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO || errno == EINTR)
        mishap = errno;
}

enum pmud_status pmud_check_files_were_read(void)
{
    if (mishap == 0)
        return PMUD_OK;
    errno = mishap;
    mishap = 0;
    return pmud_refuse_errno("reading about the CPU in /proc and /sys");
}

DIR *pmud_open_folder(const char *path)
{
    DIR *folder = opendir(path);

    if (folder == NULL)
        pmud_note_unread_file();
    return folder;
}

const char *pmud_next_entry(DIR *folder)
{
    errno = 0;
    const struct dirent *entry = folder != NULL ? readdir(folder) : NULL;

    if (entry != NULL)
        return entry->d_name;
    pmud_note_unread_file();
    return NULL;
}

bool pmud_read_text(char *text, size_t size, const char *path_format, ...)
{
    char path[512];
    va_list arguments;
    size_t length = 0;
    ssize_t part = 0;

    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    text[0] = '\0';
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        pmud_note_unread_file();
        return false;
    }
    while (length < size - 1 && (part = read(file, text + length, size - 1 - length)) > 0)
        length += (size_t)part;
    if (part < 0)
        pmud_note_unread_file();
    pmud_close(&file);
    if (length > 0 && text[length - 1] == '\n')
        length--;
    text[length] = '\0';
    return part >= 0;
}

long pmud_read_number(const char *path, long absent)
{
    char text[32];

    return pmud_read_text(text, sizeof text, "%s", path) ? strtol(text, NULL, 10) : absent;
}

const char *pmud_find_field(const char *text, const char *key)
{
    for (const char *at = text; (at = strstr(at, key)) != NULL; at++) {
        const char *after = at + strlen(key);

        after += strspn(after, " \t");
        if ((at == text || at[-1] == '\n') && *after == ':')
            return after + 1 + strspn(after + 1, " \t");
    }
    return NULL;
}

bool pmud_cpu_list_has(const char *list, int cpu)
{
    for (char *end; *list != '\0'; list = end + 1) {
        const long first = strtol(list, &end, 10);
        const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

        if (first <= cpu && cpu <= last)
            return true;
        if (*end != ',')
            break;
    }
    return false;
}

void pmud_close(int *descriptor)
{
    const int saved_errno = errno;

    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = saved_errno;
}
