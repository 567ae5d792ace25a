//! Imports that spell a file's path: C's `#include`, Ruby's `require`, a stylesheet's link.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compile_commands::{self, Commands};
use super::{Reader, Style, Tree};
use crate::lang::{Family, Language};
use crate::source::path;

/// The files in which a build names its folders of headers, and the macros that it may define.
pub const BUILD_FILES: [&str; 12] = [
    "CMakeLists.txt",
    "GNUmakefile",
    "Makefile",
    "Makefile.am",
    "compile_flags.txt",
    "config.h.cmake",
    "config.h.cmake.in",
    "config.h.in",
    "configure.ac",
    "fpm.toml",
    "makefile",
    "meson.build",
];

/// The folders in which a library usually offers its headers.
const HEADER_FOLDERS: [&str; 4] = ["include", "includes", "inc", "Inc"];

/// The headers that come with a C compiler or its system, without `.h`.
const STANDARD_HEADERS: &str = "aio alloca assert complex cpio ctype dirent dlfcn endian err errno \
    fcntl features fenv float fmtmsg fnmatch ftw getopt glob grp iconv inttypes iso646 langinfo \
    libgen libintl limits locale malloc math memory monetary mqueue ndbm netdb nl_types poll \
    pthread pwd regex sched search semaphore setjmp signal spawn stdalign stdarg stdatomic stdbit \
    stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string strings syslog tar termios \
    tgmath threads time uchar ulimit unistd utime utmpx wchar wctype windows wordexp \
    arpa/inet net/if netinet/in netinet/tcp sys/file sys/ioctl sys/ipc sys/mman sys/msg sys/param \
    sys/resource sys/select sys/sem sys/shm sys/socket sys/stat sys/statvfs sys/time sys/times \
    sys/types sys/uio sys/un sys/utsname sys/wait";

static FLAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|[\s="'])(?:-I|-isystem)\s*["']?([^\s"']+)"#).expect("it is a valid regex")
});
/// CMake's two commands, and Meson's function and keyword.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(target_)?include_directories\s*(?:\(([^)]*)\)|:\s*(\[[^\]]*\]|'[^']*'))")
        .expect("it is a valid regex")
});
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\$[({](\w+)[)}](.*)").expect("it is a valid regex"));

/// The folders of headers that the build files name outright. No build is run, so there may be more.
#[derive(Default)]
pub struct SearchPath<'a> {
    /// By the folder of the build file, in its order.
    by_build: FxHashMap<&'a str, Vec<&'a str>>,
    all: FxHashSet<&'a str>,
    /// A build names a folder by a variable, which may stand for any.
    has_unknown: bool,
    pub commands: Commands<'a>,
}

impl<'a> SearchPath<'a> {
    pub fn new(tree: &Tree<'a>, reader: &mut Reader) -> Self {
        let mut search_path = Self::default();
        let mut languages = tree.paths.iter().filter_map(|file| Language::of(file));
        if !languages.any(|language| matches!(language.family, Family::C | Family::Fortran)) {
            return search_path;
        }
        search_path.commands = compile_commands::read(tree, reader);
        search_path.all.extend(search_path.commands.values().flat_map(|it| &it.folders));
        for name in BUILD_FILES {
            for &file in tree.named(name) {
                let text = reader.text(file).unwrap_or_default();
                let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line));
                let text = lines.collect::<Vec<_>>().join("\n");
                for written in written_folders(&text) {
                    let Some(folder) = expanded(tree, file, written) else {
                        search_path.has_unknown |= written.contains('$');
                        continue;
                    };
                    search_path.by_build.entry(path::folder(file)).or_default().push(folder);
                    search_path.all.insert(folder);
                }
            }
        }
        search_path
    }

    /// Only a header in quotes is looked for beside the file that includes it.
    pub fn header(&self, tree: &Tree, from: &str, header: &str, style: Style) -> Option<usize> {
        let is_system = style == Style::System;
        let beside = tree.file(path::folder(from), header);
        if beside.is_some() && !is_system {
            return beside;
        }
        let folders = self.commands.get(from).map(|command| &command.folders);
        if let Some(file) = folders.into_iter().flatten().find_map(|it| tree.file(it, header)) {
            return Some(file);
        }
        let builds = path::ancestors(from).filter_map(|folder| self.by_build.get(folder));
        let mut declared = builds.flatten().filter_map(|folder| tree.file(folder, header));
        if let Some(file) = declared.find(|&file| tree.paths[file] != from) {
            return Some(file);
        }
        if is_system && is_standard(header) {
            return None;
        }
        // Another part of the build may lend its folders, as a CMake target does.
        let is_lent = |base: &str| self.all.contains(base);
        let is_possible = |base: &str| !is_system || self.may_search(base, from, header);
        by_ending(tree, from, header, |base| is_lent(base) && is_possible(base))
            .or_else(|| by_ending(tree, from, header, is_possible))
            .filter(|&file| tree.paths[file] != from)
    }

    /// Whether `<header>` may be looked for in `base`. Many a project has a `png.h` or a `json.h` of
    /// its own beside the system's, so a name without a folder needs a sign that it is.
    fn may_search(&self, base: &str, from: &str, header: &str) -> bool {
        if super::is_fixture(base, from) {
            return false;
        }
        if header.contains('/') || HEADER_FOLDERS.contains(&path::file_name(base)) {
            return true;
        }
        let is_its_library = base.split('/').any(|part| part == path::stem(header));
        base != path::folder(from)
            && (is_its_library || self.has_unknown || self.all.contains(base))
    }
}

fn is_standard(header: &str) -> bool {
    let name = header.strip_suffix(".h");
    STANDARD_HEADERS.split_whitespace().any(|known| Some(known) == name)
}

fn written_folders(text: &str) -> Vec<&str> {
    let flags = FLAG.captures_iter(text).filter_map(|flag| flag.get(1));
    let mut folders: Vec<&str> = flags.map(|folder| folder.as_str()).collect();
    for command in COMMAND.captures_iter(text) {
        let arguments = command.get(2).or(command.get(3)).map_or("", |found| found.as_str());
        let words = arguments.split(|c: char| c.is_whitespace() || "\"',[]".contains(c));
        // The first argument of `target_include_directories` is the target.
        let words = words.filter(|word| !word.is_empty()).skip(command.get(1).iter().count());
        folders.extend(words);
    }
    folders
}

/// The folder that a word of a build file names, if it has no variable but those for the sources.
fn expanded<'a>(tree: &Tree<'a>, file: &str, written: &str) -> Option<&'a str> {
    let written = written.trim_start_matches("$<BUILD_INTERFACE:").trim_end_matches('>');
    let Some(found) = VARIABLE.captures(written) else {
        return tree.folder(path::folder(file), written).filter(|_| !written.starts_with('/'));
    };
    let base = match &found[1] {
        "CMAKE_CURRENT_SOURCE_DIR" | "CMAKE_CURRENT_LIST_DIR" | "srcdir" | "CURDIR" => {
            path::folder(file)
        }
        "CMAKE_SOURCE_DIR" | "PROJECT_SOURCE_DIR" | "top_srcdir" => {
            let builds = tree.named(path::file_name(file));
            let has_build = |folder: &&str| {
                let build = path::child(folder, path::file_name(file));
                builds.binary_search(&build.as_str()).is_ok()
            };
            path::ancestors(file).filter(has_build).last()?
        }
        _ => return None,
    };
    tree.folder(base, &found[2])
}

/// The search path of these languages is set when they run. So a path is tried beside the importing
/// file, and then as the end of any file's path.
pub fn locate(tree: &Tree, family: Family, from: &str, module: &str) -> Option<usize> {
    let relative = match family {
        Family::Ruby if !module.ends_with(".rb") => format!("{module}.rb"),
        Family::Data if module.contains("//") => return None,
        Family::Data => module.split(['?', '#']).next()?.to_owned(),
        // A script finds its neighbours through a variable, as in `"$DIR/lib.sh"`.
        _ => match module.rsplit_once(['$', ')', '}']) {
            Some((_, rest)) => rest.split_once('/')?.1.to_owned(),
            None => module.to_owned(),
        },
    };
    tree.file(path::folder(from), &relative).or_else(|| by_ending(tree, from, &relative, |_| true))
}

/// The nearest file that lies at `relative` within some folder that `is_base`.
fn by_ending(
    tree: &Tree,
    from: &str,
    relative: &str,
    is_base: impl Fn(&str) -> bool,
) -> Option<usize> {
    let relative = path::join("", relative)?;
    let fits = |file: &&&str| match file.strip_suffix(&relative) {
        Some("") => is_base(""),
        Some(base) => base.strip_suffix('/').is_some_and(&is_base),
        None => false,
    };
    let namesakes = tree.named(path::file_name(&relative)).iter();
    let (found, ()) = super::nearest(from, namesakes.filter(fits).map(|&file| (file, ())))?;
    tree.files.get(found).copied()
}
