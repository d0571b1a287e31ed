//! Many clients at once, and the end of the server.

use std::sync::Mutex;

use column::{Chunk, Column, parse_structure};
use protocol::{Query, ServerPacket};

use super::*;

#[test]
fn small_inserts_share_parts_but_not_errors() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    server.query(
        "CREATE TABLE t (id UInt64, CONSTRAINT c CHECK id % 10 != 9) ORDER BY id; SYSTEM STOP MERGES;
         CREATE MATERIALIZED VIEW doubled ORDER BY id AS SELECT id * 2 AS id FROM t",
    );
    // While this lock is held no commit can end, so all inserts but the first wait together.
    let insert_at_once = |ids: std::ops::Range<u64>| {
        let lock = std::fs::File::open(sandbox.path("data")).unwrap();
        lock.lock().unwrap();
        std::thread::scope(|scope| {
            let server = &server;
            for id in ids.clone() {
                scope.spawn(move || {
                    assert_eq!(server.post("", &format!("INSERT INTO t VALUES ({id})")).status == 200, id % 10 != 9)
                });
                server.await_running((id - ids.start + 1) as usize);
            }
            drop(lock);
        });
    };
    insert_at_once(0..9);
    let parts: u64 = server.query("SELECT count() FROM system.parts WHERE table = 't'").trim().parse().unwrap();
    assert!(parts <= 3, "{parts} parts");
    insert_at_once(15..25);
    assert_eq!(server.query("SELECT count(), sum(id), (SELECT sum(id) FROM doubled) FROM t"), "18\t212\t424\n");
}

#[test]
fn the_manifests_that_small_inserts_replace_do_not_pile_up() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    // No merge is ever due, so none sweeps.
    server.query("CREATE TABLE t (id UInt64) PARTITION BY id ORDER BY id");
    (0..100).for_each(|id| assert_eq!(server.post("", &format!("INSERT INTO t VALUES ({id})")).status, 200));
    assert!(sandbox.path("data/tables").read_dir().unwrap().count() < 70);
    assert_eq!(server.query("SELECT count(), sum(id) FROM t"), "100\t4950\n");

    // Parts that a reader has kept go with the next insert.
    server.query("CREATE TABLE other (id UInt64) ORDER BY id; ALTER TABLE t DROP PARTITION 0");
    let reader = std::fs::File::open(sandbox.path("data/manifest")).unwrap();
    reader.lock_shared().unwrap();
    server.query("ALTER TABLE t DROP PARTITION 1");
    let parts = || sandbox.path("data/parts").read_dir().unwrap().count();
    assert_eq!(parts(), 99);
    drop(reader);
    assert_eq!(server.post("", "INSERT INTO other VALUES (1)").status, 200);
    assert_eq!(parts(), 99, "one part has come, and one has gone");
}

#[test]
fn an_acknowledged_insert_outlasts_a_kill() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    server.query("CREATE TABLE t (id UInt64) ORDER BY id");
    let acknowledged = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let mut connection = server.connect().unwrap();
            let acknowledged = &acknowledged;
            let written = (writer..)
                .step_by(4)
                .take_while(move |id: &u64| connection.execute(&format!("INSERT INTO t VALUES ({id})")).is_ok());
            scope.spawn(move || written.for_each(|id| acknowledged.lock().unwrap().push(id)));
        }
        eventually(|| acknowledged.lock().unwrap().len() > 40);
        server.signal(Signal::SIGKILL);
    });
    let ids = acknowledged.into_inner().unwrap();
    let run =
        sandbox.run(&["--path", "data", "-q", &format!("SELECT count(), uniqExact(id) FROM t WHERE id IN {ids:?}")]);
    assert_eq!(run.stdout, format!("{0}\t{0}\n", ids.len()));
}

#[test]
fn sigterm_lets_an_insert_end_and_drops_idle_connections() {
    let sandbox = Sandbox::new();
    let mut server = Server::plain(&sandbox);
    server.query("CREATE TABLE t (id UInt64) ORDER BY id");
    let [mut idle, mut busy] = [(); 2].map(|()| server.connect().unwrap());
    busy.send_query(&Query::of("INSERT INTO t VALUES")).unwrap();
    busy.receive().unwrap();
    server.signal(Signal::SIGTERM);
    eventually(|| !idle.is_usable());
    busy.send_block(&parse_structure("id UInt64").unwrap(), &Chunk::new(vec![Column::from(vec![7_u64])], 1)).unwrap();
    busy.end_blocks().unwrap();
    while !matches!(busy.receive().unwrap(), ServerPacket::End) {}
    drop(busy);
    assert_eq!(server.wait(), Some(0));
    assert_eq!(sandbox.run(&["--path", "data", "-q", "SELECT * FROM t"]).stdout, "7\n");
}
