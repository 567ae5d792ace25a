/* Included before each C file of the build for Wine, and of no other build.
 *
 * LMDB reserves its whole map and lets the file grow into it, which Wine cannot do. Here the file
 * has the map's size from the start, and is sparse, so no page needs to be committed. */

/* Only LMDB's files are compiled with this. */
#ifdef MDB_IDL_LOGN
#include <windows.h>
#define MDB_FIXEDSIZE
#define VirtualAlloc(address, size, kind, protection) (address)
#endif
