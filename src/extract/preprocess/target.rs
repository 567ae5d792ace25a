//! The machine that conditions are evaluated for: Linux on x86-64, with a compiler like GCC. It is
//! not the one that codalog runs on, so that an index is the same everywhere.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::directives::Macro;
use super::expansion::Binding;

/// What GCC and Clang both define there.
const DEFINED: &str = "__linux__ __linux __gnu_linux__ __unix__ __unix __ELF__ __x86_64__ __x86_64 \
    __amd64__ __amd64 __LP64__ _LP64 __SSE__ __SSE2__ __STDC__ __STDC_HOSTED__ __CHAR_BIT__=8 \
    __SIZEOF_POINTER__=8 __SIZEOF_LONG__=8 __SIZEOF_INT__=4 __SIZEOF_INT128__=16 \
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234 __GNUC__=12 \
    __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0";

/// What a build is likely to define, but need not.
const LIKELY: &str = "HAVE_CONFIG_H __GLIBC__=2 __EXCEPTIONS __cpp_exceptions __GXX_RTTI \
    __STDC_VERSION__=201710";

/// How the names start that only other systems, processors and compilers define.
const FOREIGN: &str = "_WIN WIN32 WIN64 __WIN _MSC_ _MSVC_ _M_ __MINGW __CYGWIN __MSYS__ MSDOS __MSDOS \
    __DJGPP __OS2__ __APPLE __MACH__ TARGET_OS_ __ANDROID __FreeBSD __NetBSD __OpenBSD __DragonFly \
    __sun __SUNPRO __SVR4 _AIX __hpux __HP_ __MVS__ __PASE__ __VMS __QNX __HAIKU __BEOS __Fuchsia \
    __GNU__ __EMSCRIPTEN __wasm __wasi __BORLANDC __WATCOMC __TURBOC __IBM __xl __ICC __INTEL_ __PGI \
    __NVCC __NVCOMPILER __CUDA _CRAY __i386 __i686 __arm __ARM __thumb __aarch64 __ppc __PPC __powerpc \
    __mips __s390 __sparc __riscv __loongarch __ia64 __alpha __hppa __m68k __BIG_ENDIAN__";

/// A name with one of these parts, such as `USE_POSIX`, is one that a build for the target may define.
const OWN_WORDS: [&str; 7] = ["GNU", "LINUX", "POSIX", "PTHREAD", "PTHREADS", "UNIX", "X86"];

/// How the names start that the headers of the C library and of Linux define.
const SYSTEM_PREFIXES: &str = "AF_ AI_ AT_ CLOCK_ CLONE_ CPU_ DBL_ DT_ FD_ FE_ FIO FLT_ F_ IFF_ INADDR_ \
    IN_ IPPROTO_ IPV6_ IP_ LC_ LOCK_ LOG_ MADV_ MAP_ MCAST_ MFD_ MSG_ MS_ M_ NI_ O_ PF_ POLL PRI PROT_ PR_ \
    RLIMIT_ RTLD_ RUSAGE_ SA_ SCHED_ SCM_ SEEK_ SIG SIOC SOCK_ SOL_ SO_ STATX_ SYS_ S_I TCP_ TIME_ TIOC UDP_";

/// The words by which paths name other systems.
const OTHER_SYSTEMS: &str = "aix cygwin darwin freebsd haiku hurd ibmi macos msvc netbsd openbsd os390 \
    osx qnx solaris sunos w32 win32 win64 windows zos";

static PREDEFINED: LazyLock<FxHashMap<String, (Macro, bool)>> = LazyLock::new(|| {
    let lists = [(DEFINED, true), (LIKELY, false)];
    let entries = lists.into_iter().flat_map(|(flags, is_sure)| {
        let macros = flags.split_whitespace().filter_map(Macro::of_flag);
        macros.map(move |defined| (defined.name.clone(), (defined, is_sure)))
    });
    entries.collect()
});

/// There is none for a name that neither the compiler nor the system would define.
pub fn binding(name: &str) -> Option<Binding<'static>> {
    if let Some((defined, is_sure)) = PREDEFINED.get(name) {
        return Some(Binding { definition: Some(defined), is_sure: *is_sure });
    }
    let is_reserved = matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]);
    // The language of the file that is compiled decides this one.
    let is_sure = name == "__cplusplus" || FOREIGN.split(' ').any(|start| name.starts_with(start));
    let is_own = name.split('_').any(|part| OWN_WORDS.contains(&part));
    let is_open = is_reserved || is_own || may_be_the_systems(name);
    (is_sure || is_open).then_some(Binding { definition: None, is_sure })
}

/// The system's headers are not read, so their macros are told by their names.
fn may_be_the_systems(name: &str) -> bool {
    let is_error_number = name.starts_with('E') && !name.contains('_');
    let is_limit = name.ends_with("_MAX") || name.ends_with("_MIN");
    is_error_number || is_limit || SYSTEM_PREFIXES.split(' ').any(|start| name.starts_with(start))
}

/// Whether a source's path says that it is not built for the target, as `src/win/fs.c` does.
pub fn is_for_other_system(path: &str) -> bool {
    let is_other = |word: &str| OTHER_SYSTEMS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    // As a file's name, `win` may well be a window.
    path.split('/').any(|folder| folder == "win") || path.split(['/', '_', '-', '.']).any(is_other)
}
