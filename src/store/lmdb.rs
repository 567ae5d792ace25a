//! Opens LMDB environments, each at most once in a process, as LMDB requires.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use heed::types::Bytes;
use heed::{EnvFlags, EnvOpenOptions, MdbError, WithoutTls};

use crate::error::{Error, Result};
use crate::source;

pub type Database = heed::Database<Bytes, Bytes>;

/// Address space, not memory or disk. Five million lines need about a fiftieth of it.
const MAP_BYTES: u64 = 16 << 30;
/// Under a limit on address space, each environment takes one of this many shares. A process has up
/// to four open, and needs the rest for its heap and stacks.
const SHARES_OF_LIMIT: u64 = 12;
/// A multiple of every system's page size.
const MAP_UNIT: u64 = 1 << 20;
const ADDRESS_LIMIT: &str = "it does not fit in the address space that this process may use\n\
    help: raise the limit, which `ulimit -v` shows, and start codalog again";
pub const DATA_FILE: &str = "data.mdb";
pub const LOCK_FILE: &str = "lock.mdb";
/// Room for LMDB's table of readers.
pub const LOCK_BYTES: usize = 1 << 16;

static OPEN: Mutex<Vec<Opened>> = Mutex::new(Vec::new());

struct Opened {
    folder: PathBuf,
    /// Of the data file. Another file in its place is not the one that is mapped.
    inode: u64,
    environment: Environment,
    /// It shows the size of the lock file after its folder has gone. To close it would release
    /// LMDB's locks, so it lasts as long as the environment is in use.
    lock: File,
}

impl Opened {
    /// Closing an environment touches its lock file, which is fatal if that has been cut short.
    fn close(self) {
        if !self.lock.metadata().is_ok_and(|lock| lock.len() >= LOCK_BYTES as u64) {
            std::mem::forget(self);
        }
    }
}

/// One ordered map from bytes to bytes, in a folder of its own.
#[derive(Clone)]
pub struct Environment {
    pub env: heed::Env<WithoutTls>,
    pub map: Database,
}

/// Only `Error::Store` says that the files are at fault.
impl From<heed::Error> for Error {
    fn from(error: heed::Error) -> Self {
        let obstacle = |kind, why: &str| Self::Io {
            action: "use",
            path: "the index".into(),
            source: io::Error::new(kind, why),
        };
        match error {
            heed::Error::Io(source) => match source.kind() {
                ErrorKind::OutOfMemory => obstacle(ErrorKind::OutOfMemory, ADDRESS_LIMIT),
                // Each reader locks the byte at its process id, which two PID namespaces can share.
                ErrorKind::WouldBlock => obstacle(
                    ErrorKind::WouldBlock,
                    "it is locked by a process with the same id, as in another container\n\
                     help: give each container its own CODALOG_CACHE_DIR, or wait for that process",
                ),
                _ => Self::Io {
                    action: "write",
                    path: "the index (is the disk full?)".into(),
                    source,
                },
            },
            heed::Error::Mdb(MdbError::MapFull | MdbError::MapResized) => {
                obstacle(ErrorKind::OutOfMemory, ADDRESS_LIMIT)
            }
            heed::Error::Mdb(MdbError::ReadersFull) => {
                obstacle(ErrorKind::ResourceBusy, "too many processes are reading it")
            }
            other => Self::Store(other.to_string()),
        }
    }
}

/// Tells a file that is gone, or is not what it should be, from one that cannot be reached.
pub fn open_error(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound
        | ErrorKind::NotADirectory
        | ErrorKind::IsADirectory
        | ErrorKind::InvalidFilename
        | ErrorKind::InvalidInput => Error::Store(format!("{}: {error}", path.display())),
        ErrorKind::OutOfMemory | ErrorKind::WouldBlock => heed::Error::Io(error).into(),
        _ => Error::io("open the index at", path)(error),
    }
}

/// The bytes of address space that this process may use.
#[cfg(unix)]
pub fn address_limit() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it writes to one valid struct.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur
}

#[cfg(not(unix))]
pub fn address_limit() -> u64 {
    u64::MAX
}

/// A map cannot grow while it is read, so it leaves room for the data to grow by half.
fn map_bytes(folder: &Path) -> usize {
    let stored = folder.join(DATA_FILE).metadata().map_or(0, |data| data.len());
    let share = MAP_BYTES.min(address_limit() / SHARES_OF_LIMIT);
    share.max(stored + stored / 2).min(MAP_BYTES).next_multiple_of(MAP_UNIT) as usize
}

/// LMDB would make a sparse lock file, and on a full disk crash when it first touched that.
pub fn create(folder: &Path) -> Result<Environment> {
    std::fs::write(folder.join(LOCK_FILE), vec![0; LOCK_BYTES])
        .map_err(Error::io("write to", folder))?;
    open(folder)
}

pub fn open(folder: &Path) -> Result<Environment> {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    let is_gone = |known: &mut Opened| !known.folder.join(DATA_FILE).try_exists().unwrap_or(true);
    open.extract_if(.., is_gone).for_each(Opened::close);
    let data = folder.join(DATA_FILE);
    if let Some(known) = open.iter().find(|known| known.folder == folder) {
        if known.inode != source::inode(&data) {
            return Err(Error::Store("it has been replaced by a copy".to_owned()));
        }
        return Ok(known.environment.clone());
    }
    let environment = map_into_memory(folder)?;
    let lock = File::open(folder.join(LOCK_FILE)).map_err(|error| open_error(folder, error))?;
    open.push(Opened {
        folder: folder.to_owned(),
        inode: source::inode(&data),
        environment: environment.clone(),
        lock,
    });
    Ok(environment)
}

fn map_into_memory(folder: &Path) -> Result<Environment> {
    let mut options = EnvOpenOptions::new().read_txn_without_tls();
    // SAFETY: the data is still flushed before the page that points to it. A loss of power may undo
    // the last commit, which leaves an older store that is whole, and is brought up to date.
    unsafe { options.flags(EnvFlags::NO_META_SYNC) };
    // SAFETY: the files are written through LMDB alone, under its own lock, and are never
    // truncated: a rebuild makes a new folder.
    let env = match unsafe { options.map_size(map_bytes(folder)).open(folder) } {
        Err(heed::Error::Io(error)) => return Err(open_error(folder, error)),
        opened => opened?,
    };
    // A reader that was killed would otherwise keep every later version of the data alive.
    env.clear_stale_readers()?;
    let transaction = env.read_txn()?;
    let map = env.open_database(&transaction, None)?;
    transaction.commit()?;
    let map = map.ok_or_else(|| Error::Store(format!("{} is empty", folder.display())))?;
    Ok(Environment { env, map })
}

/// Closes the environments below a folder, each once its last reader has done.
pub fn close_within(folder: &Path) {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    open.extract_if(.., |known| known.folder.starts_with(folder)).for_each(Opened::close);
}

/// Keeps an environment open for good, since closing it would touch a lock file that has been cut short.
pub fn abandon(folder: &Path) {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    for opened in open.extract_if(.., |known| known.folder == folder) {
        std::mem::forget(opened);
    }
}
