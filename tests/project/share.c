/* Makes a folder behave as network shares do. The variable FAULTS names the calls that fail. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int has(const char *fault) { return strstr(getenv("FAULTS"), fault) != NULL; }

static int fail(int number) {
    errno = number;
    return -1;
}

static int try_sync(int file) {
    struct stat status;
    int is_folder = fstat(file, &status) == 0 && S_ISDIR(status.st_mode);
    if (is_folder && has("folder-sync-fails")) return fail(EIO);
    if (is_folder && has("no-folder-sync")) return fail(EINVAL);
    if (!is_folder && has("file-sync-fails")) return fail(EIO);
    if (has("no-sync")) return fail(ENOTSUP);
    return 0;
}

int fsync(int file) { return try_sync(file); }

int fdatasync(int file) { return try_sync(file); }

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return has("no-links") ? fail(EPERM) : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int fchmod(int file, mode_t mode) { return has("no-modes") ? fail(EPERM) : REAL(fchmod)(file, mode); }

int rename(const char *from, const char *to) {
    if (has("killed-at-rename")) raise(SIGKILL);
    if (has("paused-at-rename") && read(0, &(char){0}, 1) < 0) return -1;
    return REAL(rename)(from, to);
}

/* Removing the journal is what commits a write. */
int unlink(const char *path) {
    int is_commit = strstr(path, "-journal") != NULL;
    if (is_commit && has("killed-at-commit")) raise(SIGKILL);
    if (is_commit && has("commit-fails")) return fail(EIO);
    return REAL(unlink)(path);
}
