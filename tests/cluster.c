// Loaded into Crumple by the tests, to stand for a cluster: locks are refused, and the process's cgroup is read from the
// files `cgroup` and `mountinfo` in the working folder.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

int flock(int file, int operation) {
    errno = ENOLCK;
    return -1;
}

int open64(const char *path, int flags, int mode) {
    const char *name = strrchr(path, '/');
    if (!strncmp(path, "/proc/", 6) && (!strcmp(name, "/cgroup") || !strcmp(name, "/mountinfo"))) path = name + 1;
    return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}
