//! Windows.

use std::fs::{File, TryLockError};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_FLAG_OPEN_REPARSE_POINT, FileBasicInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx, LOCK_FILE_FLAGS, LOCKFILE_EXCLUSIVE_LOCK,
    LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
};
use windows_sys::Win32::System::IO::{OVERLAPPED, OVERLAPPED_0, OVERLAPPED_0_0};

use super::{Identity, Links, Status};

/// Windows counts time in ticks of 100 ns since 1601.
const TICKS_BEFORE_1970: u64 = 116_444_736_000_000_000;
const NANOS_PER_TICK: u64 = 100;

/// The absolute path, with links resolved. It is spelled as users and other programs spell it, without
/// `\\?\`, unless that would be another file, as for the name `nul`.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let verbatim = path.canonicalize()?;
    let is_same = |plain: &PathBuf| std::path::absolute(plain).is_ok_and(|read| read == *plain);
    Ok(without_verbatim_prefix(&verbatim).filter(is_same).unwrap_or(verbatim))
}

fn without_verbatim_prefix(path: &Path) -> Option<PathBuf> {
    let text = path.to_str()?;
    match prefix(path)? {
        Prefix::VerbatimDisk(_) => Some(text.strip_prefix(r"\\?\")?.into()),
        Prefix::VerbatimUNC(..) => Some(format!(r"\\{}", text.strip_prefix(r"\\?\UNC\")?).into()),
        _ => None,
    }
}

fn prefix(path: &Path) -> Option<Prefix<'_>> {
    match path.components().next()? {
        Component::Prefix(prefix) => Some(prefix.kind()),
        _ => None,
    }
}

pub fn status(path: &Path, links: Links) -> io::Result<Status> {
    match (open_for_metadata(path, links), links) {
        (Ok(file), _) => Ok(Status { metadata: file.metadata()?, identity: identity(&file) }),
        (Err(error), _) if error.kind() == io::ErrorKind::NotFound => Err(error),
        // The listing of its folder still tells of a file that cannot be opened.
        (Err(_), Links::Followed) => Ok(Status { metadata: path.metadata()?, identity: None }),
        (Err(_), Links::Kept) => Ok(Status { metadata: path.symlink_metadata()?, identity: None }),
    }
}

/// It asks for no access, so it keeps no other program from the file.
fn open_for_metadata(path: &Path, links: Links) -> io::Result<File> {
    let flags = match links {
        Links::Followed => FILE_FLAG_BACKUP_SEMANTICS,
        Links::Kept => FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT,
    };
    File::options().access_mode(0).custom_flags(flags).open(path)
}

fn identity(file: &File) -> Option<Identity> {
    let mut times = FILE_BASIC_INFO::default();
    let size = size_of::<FILE_BASIC_INFO>() as u32;
    // SAFETY: the handle is open, and the buffer has the class's type and the given size.
    let has_times = unsafe {
        let buffer = (&raw mut times).cast();
        GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, buffer, size) != 0
    };
    // A file system that keeps no time of change gives 0.
    let ticks = u64::try_from(times.ChangeTime).ok().filter(|_| has_times)?;
    let nanos = ticks.checked_sub(TICKS_BEFORE_1970)?.checked_mul(NANOS_PER_TICK)?;
    let own = information(file)?;
    Some(Identity {
        inode: u64::from(own.nFileIndexHigh) << 32 | u64::from(own.nFileIndexLow),
        changed: Duration::from_nanos(nanos),
    })
}

fn information(file: &File) -> Option<BY_HANDLE_FILE_INFORMATION> {
    let mut information = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call writes to one valid struct.
    let is_filled = unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut information) };
    (is_filled != 0).then_some(information)
}

pub fn lock(file: &File) -> io::Result<()> {
    lock_past_the_end(file, LOCKFILE_EXCLUSIVE_LOCK)
}

pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    match lock_past_the_end(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY) {
        Err(error) if has_code(&error, ERROR_LOCK_VIOLATION) => Err(TryLockError::WouldBlock),
        locked => locked.map_err(TryLockError::Error),
    }
}

/// Nobody else can read the bytes that are locked, and a journal is read while it is locked. So the lock
/// is on a byte that no file has.
fn lock_past_the_end(file: &File, flags: LOCK_FILE_FLAGS) -> io::Result<()> {
    let offset = OVERLAPPED_0_0 { Offset: 0, OffsetHigh: 1 << 30 };
    let mut at = OVERLAPPED { Anonymous: OVERLAPPED_0 { Anonymous: offset }, ..Default::default() };
    // SAFETY: the handle is open and synchronous, so `at` is not used after the call.
    match unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut at) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// A virus scanner or an indexer holds a file for a moment after each write, and nothing can take its
/// place meanwhile.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const WAITS_IN_MILLISECONDS: [u64; 6] = [5, 20, 50, 125, 300, 500];
    let is_held = |error: &io::Error| {
        has_code(error, ERROR_ACCESS_DENIED) || has_code(error, ERROR_SHARING_VIOLATION)
    };
    for wait in WAITS_IN_MILLISECONDS {
        match std::fs::rename(from, to) {
            Err(error) if is_held(&error) => std::thread::sleep(Duration::from_millis(wait)),
            renamed => return renamed,
        }
    }
    std::fs::rename(from, to)
}

fn has_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}

/// The real path of a folder on a mapped drive names its server.
pub fn is_local(real_folder: &Path) -> bool {
    matches!(prefix(real_folder), Some(Prefix::Disk(_) | Prefix::VerbatimDisk(_)))
}

pub fn volume(folder: &Path) -> Option<u64> {
    let folder = open_for_metadata(folder, Links::Followed).ok()?;
    Some(information(&folder)?.dwVolumeSerialNumber.into())
}
