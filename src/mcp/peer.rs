//! Finds the user at the other end of a loopback connection, in Linux's tables of sockets.

use std::fs;
use std::net::{Ipv4Addr, SocketAddrV4};

/// The tables are read in pieces, so a row can be missed while other sockets come and go.
const READINGS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct User(u32);

/// The user of this process, which listens at `address`, if the system can tell that user's
/// sockets from those of others.
pub fn own_user(address: SocketAddrV4) -> Option<User> {
    let user = owner(address, SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0))?;
    // All the users that a user namespace does not map appear as this one.
    let overflow = fs::read_to_string("/proc/sys/kernel/overflowuid").unwrap_or("65534".to_owned());
    let maps_all = fs::read_to_string("/proc/self/uid_map")
        .is_ok_and(|map| map.split_whitespace().nth(2) == Some("4294967295"));
    (maps_all || overflow.trim().parse() != Ok(user.0)).then_some(user)
}

/// Who has the socket at `local` that is connected to `remote`. It may be an IPv6 socket, which
/// reaches an IPv4 address by its mapped form.
pub fn owner(local: SocketAddrV4, remote: SocketAddrV4) -> Option<User> {
    let v4 = |address: SocketAddrV4| spelled(&address.ip().octets(), address.port());
    let v6 =
        |address: SocketAddrV4| spelled(&address.ip().to_ipv6_mapped().octets(), address.port());
    let look = |path: &str, local: String, remote: String| {
        owner_in(&fs::read_to_string(path).ok()?, &local, &remote)
    };
    (0..READINGS).find_map(|_| {
        look("/proc/net/tcp", v4(local), v4(remote))
            .or_else(|| look("/proc/net/tcp6", v6(local), v6(remote)))
    })
}

/// The tables print an address as 32-bit words in the machine's byte order.
fn spelled(octets: &[u8], port: u16) -> String {
    let words =
        octets.as_chunks().0.iter().map(|&word| format!("{:08X}", u32::from_ne_bytes(word)));
    format!("{}:{port:04X}", words.collect::<String>())
}

fn owner_in(table: &str, local: &str, remote: &str) -> Option<User> {
    table.lines().find_map(|row| {
        let fields: Vec<&str> = row.split_whitespace().collect();
        let [_, from, to, _, _, _, _, user, _, inode, ..] = fields[..] else { return None };
        // A socket that has been closed has no inode, and is listed as root's whoever had it.
        if from != local || to != remote || inode == "0" {
            return None;
        }
        user.parse().ok().map(User)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_socket_belongs_to_nobody() {
        let table = "0: 0100007F:A001 0100007F:C030 05 00000000:00000000 03:00001770 00000000 0 0 0 3\n\
            1: 0100007F:A002 0100007F:C030 01 00000000:00000000 00:00000000 00000000 1000 0 4711 1";
        assert_eq!(owner_in(table, "0100007F:A001", "0100007F:C030"), None);
        assert_eq!(owner_in(table, "0100007F:A002", "0100007F:C030"), Some(User(1000)));
    }
}
