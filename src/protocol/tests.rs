use column::{Chunk, Column, parse_structure};

use crate::*;

fn dialects() -> impl Iterator<Item = Dialect> {
    let both =
        |revision| [false, true].map(|is_compressed| Dialect { is_compressed, ..Dialect::with(revision).unwrap() });
    (revision::OLDEST..=revision::OWN).flat_map(both)
}

fn query_packet(dialect: Dialect) -> (Query, Vec<u8>) {
    let pairs =
        |revision, name: &str| Vec::from_iter(dialect.has(revision).then(|| (name.into(), "it's \\ a\ttext".into())));
    let query = Query {
        id: "mine".into(),
        settings: pairs(revision::SETTINGS_AS_TEXT, "log_comment"),
        parameters: pairs(revision::PARAMETERS, "name"),
        is_compressed: dialect.is_compressed,
        ..Query::of("SELECT 1")
    };
    let mut bytes = Vec::new();
    query.write(dialect, &mut bytes).unwrap();
    (query, bytes)
}

fn data_packet(dialect: Dialect, rows: u64) -> Vec<u8> {
    let chunk = Chunk::new(vec![Column::from_iter(0..rows)], rows as usize);
    let mut bytes = Vec::new();
    dialect.write_block(ClientPacket::DATA, &parse_structure("n UInt64").unwrap(), &chunk, &mut bytes).unwrap();
    bytes
}

#[test]
fn packets_read_back_in_every_revision_and_leave_what_follows() {
    for dialect in dialects() {
        let (query, mut bytes) = query_packet(dialect);
        // The last revision gets a block of several frames.
        let rows = if dialect.revision == revision::OWN { 300_000 } else { 3 };
        bytes.extend(data_packet(dialect, rows));
        bytes.push(ClientPacket::CANCEL);
        let mut input = std::io::BufReader::with_capacity(1000, &bytes[..]);
        let mut next = || ClientPacket::read(&mut input, dialect).unwrap();
        assert!(matches!(next(), ClientPacket::Query(read) if read == query));
        assert!(
            matches!(next(), ClientPacket::Data(block) if block.chunk.columns[0].values::<u64>().iter().copied().eq(0..rows))
        );
        assert!(matches!(next(), ClientPacket::Cancel));
    }
}

#[test]
fn a_packet_that_is_cut_short_or_a_frame_that_is_changed_is_an_error() {
    let dialect = dialects().last().unwrap();
    let data = data_packet(dialect, 20);
    for whole in [query_packet(dialect).1, data.clone()] {
        assert!((0..whole.len()).all(|len| ClientPacket::read(&mut &whole[..len], dialect).is_err()));
    }
    for position in 2..data.len() {
        let mut changed = data.clone();
        changed[position] ^= 0x10;
        assert!(ClientPacket::read(&mut &changed[..], dialect).is_err(), "{position}");
    }
}

#[test]
fn descriptions_of_columns_read_back() {
    let columns = [
        ColumnDescription { name: "a` b".into(), data_type: "Enum8('x\ty' = 1)".into(), default: None },
        ColumnDescription {
            name: "c".into(),
            data_type: "String".into(),
            default: Some(("DEFAULT".into(), "'\\n'".into())),
        },
    ];
    let mut bytes = Vec::new();
    ColumnDescription::write_all(&columns, &mut bytes);
    let packet = ServerPacket::read(&mut &bytes[..], dialects().last().unwrap());
    assert!(matches!(packet, Ok(Ok(ServerPacket::Columns(read))) if read == columns));
}
