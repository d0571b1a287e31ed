//! The index of the layout IP_TRIE, in which an address finds the longest prefix that it has.

use std::cmp::Reverse;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use base::{Result, bail, error};
use column::{DataType, Strings};
use expr::Expr;

/// All IPv6 addresses, with those of IPv4 mapped among them, cut into runs that have the same longest prefix.
pub struct Prefixes {
    /// The first address of each run, in order. Of equal ones the last counts.
    starts: Vec<u128>,
    /// The row of each run's prefix.
    rows: Vec<Option<usize>>,
}

impl Prefixes {
    pub fn new(prefixes: &Strings) -> Result<Self> {
        let networks = prefixes.iter().map(network).collect::<Result<Vec<_>>>()?;
        // Two networks lie apart or one in the other. The outer comes first, and of equal ones the earlier row is inner.
        let mut order = Vec::from_iter(0..networks.len());
        order.sort_by_key(|&row| (networks[row].start(), Reverse(networks[row].end()), Reverse(row)));
        let mut runs = Self { starts: vec![0], rows: vec![None] };
        let mut around = Vec::<usize>::new();
        for next in order.into_iter().map(Some).chain([None]) {
            let limit = next.map_or(u128::MAX, |row| *networks[row].start());
            while let Some(ended) = around.pop_if(|row| *networks[*row].end() < limit) {
                runs.begin(networks[ended].end() + 1, around.last().copied());
            }
            if let Some(row) = next {
                runs.begin(limit, next);
                around.push(row);
            }
        }
        Ok(runs)
    }

    fn begin(&mut self, start: u128, row: Option<usize>) {
        self.starts.push(start);
        self.rows.push(row);
    }

    pub fn find(&self, address: u128) -> Option<usize> {
        self.rows[self.starts.partition_point(|&start| start <= address) - 1]
    }
}

/// The addresses of `192.0.2.0/24`, or of a lone address.
fn network(prefix: &[u8]) -> Result<RangeInclusive<u128>> {
    let prefix = String::from_utf8_lossy(prefix);
    let failure = || error!(CannotParseText, "`{prefix:.100}` is not a network such as 192.0.2.0/24");
    let (address, length) =
        prefix.split_once('/').map_or((&*prefix, None), |(address, length)| (address, Some(length)));
    let (address, width) = match address.parse().map_err(|_| failure())? {
        IpAddr::V4(address) => (address.to_ipv6_mapped(), 32),
        IpAddr::V6(address) => (address, 128),
    };
    let length =
        length.map_or(Ok(width), str::parse::<u32>).ok().filter(|&length| length <= width).ok_or_else(failure)?;
    let of_hosts = u128::MAX.checked_shr(128 - (width - length)).unwrap_or(0);
    Ok(address.to_bits() & !of_hosts..=address.to_bits() | of_hosts)
}

/// The key of a lookup as an IPv6 address.
pub fn address(key: Expr) -> Result<Expr> {
    let key = match *key.data_type().value_type() {
        DataType::UINT32 => super::lookup_table::converted(key, &DataType::Ipv4)?,
        DataType::Ipv4 | DataType::Ipv6 | DataType::FixedString(16) | DataType::Nothing => key,
        ref other => {
            bail!(TypeMismatch, "the key must be an IPv4, a UInt32, an IPv6 or a FixedString(16), not {other}")
        }
    };
    super::lookup_table::converted(key, &DataType::Ipv6)
}
