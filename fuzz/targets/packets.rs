//! The packets of the native protocol, of both sides. The first two bytes choose the revision and the compression.

#![no_main]

use protocol::{ClientHello, ClientPacket, Dialect, ServerPacket, revision};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [age, flags, packets @ ..] = input else { return };
    let Ok(dialect) = Dialect::with(revision::OWN - u64::from(*age)) else { return };
    let dialect = Dialect { is_compressed: flags & 1 == 1, ..dialect };
    let _ = ClientHello::read(&mut &*packets);
    let mut rest = packets;
    while ClientPacket::read(&mut rest, dialect).is_ok() {}
    let mut rest = packets;
    while ServerPacket::read(&mut rest, dialect).is_ok() {}
});
