/*
 * Linked into sanitized programs. Once a Vulkan driver is unloaded, what its globals held looks like a
 * leak.
 */
#include <dlfcn.h>

int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
