//! The first packet of each side.

use base::{CLICKHOUSE_VERSION, Result};
use column::binary::{write_bytes, write_varint};

use crate::fields::{Fields, Input};
use crate::revision;

pub(crate) const PROGRAM_NAME: &str = "granula";

/// It has no `Debug`, so that no message can show the password.
pub struct ClientHello {
    pub revision: u64,
    /// Empty for the default one.
    pub database: String,
    pub user: String,
    pub password: String,
}

#[derive(Clone, Debug)]
pub struct ServerHello {
    pub name: String,
    pub version: [u64; 3],
    pub revision: u64,
    pub time_zone: String,
    pub host_name: String,
}

/// The packet's code, and the name, version and revision of the program.
fn write_start(name: &str, [major, minor, _]: [u64; 3], revision: u64, out: &mut Vec<u8>) {
    out.push(0);
    write_bytes(name.as_bytes(), out);
    [major, minor, revision].into_iter().for_each(|number| write_varint(number, out));
}

impl ClientHello {
    /// Reads what follows the packet's code.
    pub fn read(input: &mut Input) -> Result<Self> {
        input.skip_names(1)?;
        input.skip_varints(2)?;
        Ok(Self { revision: input.varint()?, database: input.name()?, user: input.name()?, password: input.name()? })
    }

    /// Once it has the server's hello, a client adds the key of its quota. There are no quotas here.
    pub fn skip_addendum(&self, input: &mut Input) -> Result<()> {
        input.skip_names(usize::from(self.revision >= revision::ADDENDUM))
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        write_start(PROGRAM_NAME, CLICKHOUSE_VERSION, self.revision, out);
        [&self.database, &self.user, &self.password].into_iter().for_each(|text| write_bytes(text.as_bytes(), out));
    }
}

impl ServerHello {
    pub fn own(time_zone: &str) -> Self {
        Self {
            name: PROGRAM_NAME.into(),
            version: CLICKHOUSE_VERSION,
            revision: revision::OWN,
            time_zone: time_zone.into(),
            host_name: base::host_name(),
        }
    }

    pub(crate) fn read(input: &mut Input) -> Result<Self> {
        let name = input.name()?;
        let [major, minor, revision] = [input.varint()?, input.varint()?, input.varint()?];
        crate::Dialect::with(revision)?;
        let [time_zone, host_name] = [input.name()?, input.name()?];
        Ok(Self { name, version: [major, minor, input.varint()?], revision, time_zone, host_name })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        write_start(&self.name, self.version, self.revision, out);
        write_bytes(self.time_zone.as_bytes(), out);
        write_bytes(self.host_name.as_bytes(), out);
        write_varint(self.version[2], out);
    }
}
