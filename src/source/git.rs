//! What files held at an earlier commit. Only git's plumbing is used, whose output no setting
//! for colour, paging, quoting or diffs changes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::{Command, Stdio};

use super::{Root, decode, path};
use crate::error::{Error, Result};

/// The name of a variable that is empty. It gives a setting a value whatever its key looks like.
const EMPTY: &str = "CODALOG_EMPTY";

/// How many paths go on one command line.
const PATHS_PER_COMMAND: usize = 100;

/// The files that may differ from what they were, each with its text then, if it existed.
pub type Former = BTreeMap<String, Option<String>>;

/// Looks at the commit where `since` and `HEAD` parted. Staged, unstaged and untracked files count.
pub fn former(root: &Root, since: &str, is_wanted: fn(&str) -> bool) -> Result<Former> {
    let git = Git(root);
    // Outside a repository, this gives git's own explanation.
    git.run(&["rev-parse", "--git-dir"], "")?;
    former_at(root, &git.base(since)?, is_wanted)
}

/// A file that may differ from what it was at a commit.
struct Difference {
    /// Its mode and its object then, if it existed.
    old: Option<(String, String)>,
    /// Only its stamp differs so far. git has not looked at its content.
    is_doubtful: bool,
}

fn former_at(root: &Root, base: &str, is_wanted: fn(&str) -> bool) -> Result<Former> {
    let git = Git(root);
    let regular = |difference: Difference| {
        difference.old.filter(|(mode, _)| mode.starts_with("100")).map(|(_, object)| object)
    };
    let wanted =
        git.differences(base)?.into_iter().filter(|(file, _)| is_wanted(path::file_name(file)));
    let objects: Vec<_> = wanted.map(|(file, difference)| (file, regular(difference))).collect();
    let listed = objects.iter().filter_map(|(_, object)| Some(format!("{}\n", object.as_ref()?)));
    let batch = git.run(&["cat-file", "--batch"], &listed.collect::<String>())?;
    let mut rest = &batch[..];
    let text = |(path, object): (String, Option<String>)| {
        let bytes = object.map(|_| {
            next_object(&mut rest)
                .ok_or_else(|| Error::Argument(format!("git does not have {path} as of {base}")))
        });
        Ok((path.clone(), bytes.transpose()?.map(decode)))
    };
    let mut former = objects.into_iter().map(text).collect::<Result<Former>>()?;
    for (folder, commit) in git.submodules(base)? {
        let inner = former_at(&Root::at(&root.inside(&folder)?)?, &commit, is_wanted)?;
        former.extend(inner.into_iter().map(|(file, text)| (format!("{folder}/{file}"), text)));
    }
    Ok(former)
}

/// The files of any type that git takes to differ from what they were at `since`, untracked ones too.
pub fn changed(root: &Root, since: &str) -> Result<BTreeSet<String>> {
    let git = Git(root);
    git.run(&["rev-parse", "--git-dir"], "")?;
    changed_at(root, &git.base(since)?)
}

fn changed_at(root: &Root, base: &str) -> Result<BTreeSet<String>> {
    let git = Git(root);
    let mut differences = git.differences(base)?;
    let doubtful = differences.iter().filter(|(_, difference)| difference.is_doubtful);
    let doubtful: Vec<String> = doubtful.map(|(file, _)| file.clone()).collect();
    for (file, object) in git.objects_of(&doubtful)? {
        if differences[file].old.as_ref().is_some_and(|(_, old)| *old == object) {
            differences.remove(file);
        }
    }
    let mut changed: BTreeSet<String> = differences.into_keys().collect();
    for (folder, commit) in git.submodules(base)? {
        let inner = changed_at(&Root::at(&root.inside(&folder)?)?, &commit)?;
        changed.extend(inner.into_iter().map(|file| format!("{folder}/{file}")));
    }
    Ok(changed)
}

/// A batch has a line that ends with the object's size, the object, and a line break.
fn next_object<'a>(batch: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (header, rest) = batch.split_at(batch.iter().position(|&byte| byte == b'\n')? + 1);
    let size: usize = str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
    *batch = rest.get(size + 1..)?;
    Some(&rest[..size])
}

struct Git<'a>(&'a Root);

impl Git<'_> {
    fn base(&self, since: &str) -> Result<String> {
        let line = |args: &[&str]| {
            self.run(args, "").map(|out| String::from_utf8_lossy(&out).trim().to_owned())
        };
        match line(&["rev-parse", "--verify", "--end-of-options", &format!("{since}^{{commit}}")]) {
            Ok(commit) => Ok(line(&["merge-base", &commit, "HEAD"]).unwrap_or(commit)),
            // Before the first commit, everything is new.
            Err(_) if since == "HEAD" => line(&["hash-object", "-t", "tree", "--stdin"]),
            Err(_) => Err(Error::Argument(format!("git knows no commit `{since}`"))),
        }
    }

    /// Runs a command that reads the work tree, where git would run a filter on each file.
    fn run_unfiltered(&self, args: &[&str]) -> Result<Vec<u8>> {
        let keys = self.run(&["config", "--name-only", "--get-regexp", r"^filter\."], "");
        let keys = decode(&keys.unwrap_or_default());
        let settings =
            Vec::from_iter(keys.lines().map(|key| format!("--config-env={key}={EMPTY}")));
        self.run(
            &Vec::from_iter(settings.iter().map(String::as_str).chain(args.iter().copied())),
            "",
        )
    }

    fn differences(&self, base: &str) -> Result<BTreeMap<String, Difference>> {
        let untracked = self.run(&["ls-files", "-z", "--others", "--exclude-standard"], "")?;
        let untracked = String::from_utf8_lossy(&untracked);
        let own = untracked.split_terminator('\0').filter(|file| !super::walk::is_dependency(file));
        let new = |file: &str| (file.to_owned(), Difference { old: None, is_doubtful: false });
        let mut differences: BTreeMap<_, _> = own.map(new).collect();
        let flags = "diff-index -z --raw --no-abbrev --no-renames --ignore-submodules --relative";
        let diff = self.run_unfiltered(&Vec::from_iter(flags.split(' ').chain([base, "--"])))?;
        let diff = String::from_utf8_lossy(&diff);
        let fields: Vec<&str> = diff.split_terminator('\0').collect();
        for [entry, file] in fields.as_chunks().0 {
            let words = Vec::from_iter(entry.trim_start_matches(':').split(' '));
            let [old_mode, new_mode, old_object, new_object, status] = words[..] else { continue };
            let difference = Difference {
                old: (status != "A").then(|| (old_mode.to_owned(), old_object.to_owned())),
                is_doubtful: old_mode == new_mode && new_object.bytes().all(|digit| digit == b'0'),
            };
            differences.insert((*file).to_owned(), difference);
        }
        Ok(differences)
    }

    /// The objects that some files would be if they were added now.
    fn objects_of<'f>(&self, files: &'f [String]) -> Result<Vec<(&'f String, String)>> {
        let mut objects = Vec::new();
        let mut regular = Vec::new();
        for file in files {
            match self.0.path().join(file).read_link() {
                Ok(target) => {
                    let object =
                        self.run(&["hash-object", "--stdin"], &target.to_string_lossy())?;
                    objects.push((file, decode(&object).trim().to_owned()));
                }
                Err(_) if self.0.path().join(file).is_file() => regular.push(file),
                Err(_) => {}
            }
        }
        for files in regular.chunks(PATHS_PER_COMMAND) {
            let paths = files.iter().map(|file| file.as_str());
            let listed = self
                .run_unfiltered(&Vec::from_iter(["hash-object", "--"].into_iter().chain(paths)))?;
            objects.extend(files.iter().copied().zip(decode(&listed).lines().map(str::to_owned)));
        }
        Ok(objects)
    }

    /// The folder of each that is checked out, and the commit that `base` has for it.
    fn submodules(&self, base: &str) -> Result<Vec<(String, String)>> {
        if !self.0.path().join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let tree = decode(&self.run(&["ls-tree", "-r", "-z", base], "")?);
        let links = tree
            .split('\0')
            .filter_map(|entry| entry.strip_prefix("160000 commit ")?.split_once('\t'));
        let present = links.filter(|(_, folder)| {
            self.0.path().join(folder).join(".git").exists()
                && !self.0.path().join(folder).is_symlink()
        });
        Ok(present.map(|(commit, folder)| (folder.to_owned(), commit.to_owned())).collect())
    }

    fn run(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        // A repository's own settings could name a program to run.
        command.args(["-c", "core.fsmonitor=false"]).args(args).current_dir(self.0.path()).envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_NO_LAZY_FETCH", "1"),
            (EMPTY, ""),
        ]);
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let output = child.and_then(|mut child| {
            let stdin = child.stdin.take();
            // git answers while it reads, so the two must not wait for each other.
            std::thread::scope(|scope| {
                scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
                child.wait_with_output()
            })
        });
        let output = output.map_err(Error::io("run git in", self.0.path()))?;
        let complaint = || {
            format!(
                "changes are known from git, which says: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            )
        };
        if output.status.success() { Ok(output.stdout) } else { Err(Error::Argument(complaint())) }
    }
}
