//! The HTTP interface.

use super::*;

#[test]
fn a_query_comes_in_the_url_the_body_or_both() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    assert_eq!(server.request("GET /ping", "", b"").text(), "Ok.\n");
    assert_eq!(server.request("GET /?query=SELECT+%7Bn:UInt8%7D&param_n=4", "", b"").text(), "4\n");
    assert_eq!(server.post("query=SELECT&default_format=CSV", "'a', 1;").text(), "\"a\",1\n");
    let reply = server.post("query_id=mine", "SELECT queryID() AS id FORMAT JSONEachRow");
    for header in [
        "x-clickhouse-query-id: mine",
        "x-clickhouse-format: jsoneachrow",
        "x-clickhouse-timezone: utc",
        "\"result_rows\":\"1\"",
    ] {
        assert!(reply.head.contains(header), "{}", reply.head);
    }
    assert_eq!(reply.text(), "{\"id\":\"mine\"}\n");
    server.post("", "SELECT 1; SELECT 2").expect_error(400, 62);
    server.post("", "SELECT * FROM missing").expect_error(404, 60);
    server.post("max_thread=1", "SELECT 1").expect_error(404, 115);
    server.request("GET /?query=CREATE+DATABASE+d", "", b"").expect_error(403, 164);
}

#[test]
fn all_that_follows_an_insert_is_its_data() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    server.post("", CREATE).text();
    server.post("", "INSERT INTO t VALUES (1, upper('a'));\n").text();
    server.post("", "INSERT INTO t FORMAT CSV\n2,\"two\n\nlines\"\n").text();
    // The first byte is a line feed.
    server.request("POST /?query=INSERT+INTO+t+FORMAT+RowBinary;", "", b"\n\0\0\0\0\0\0\0\x01 ").text();
    server.post("query=INSERT+INTO+t+FORMAT+CSV", "").text();
    assert_eq!(server.post("", "SELECT * FROM t ORDER BY id").text(), "1\tA\n2\ttwo\\n\\nlines\n10\t \n");

    let reply = server.post("query=INSERT+INTO+t+FORMAT+CSV", &csv(200_000));
    assert!(reply.head.contains("\"written_rows\":\"200000\""), "{}", reply.head);
    assert_eq!(server.post("query=INSERT+INTO+t+FORMAT+CSV", &("x,y\nz\n".to_owned() + &csv(400_000))).status, 400);
    // The body stops at the end of a row, so only its length shows that it is not whole.
    let rows = csv(200_000);
    let head = format!(
        "POST /?query=INSERT+INTO+t+FORMAT+CSV HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n",
        rows.len() + 1
    );
    let mut socket = server.http_socket();
    socket.write_all((head + &rows).as_bytes()).unwrap();
    server.await_running(1);
    drop(socket);
    server.await_running(0);
    assert_eq!(server.post("", "SELECT count() FROM t").text(), "200003\n");
}

#[test]
fn a_late_error_is_not_taken_for_the_end() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    let sql = "SELECT number, throwIf(number = 900000) FROM numbers(1000000)";
    let reply = server.post("", sql);
    assert!(
        reply.status == 200
            && !reply.is_whole
            && reply.body.ends_with("\r\n__exception__\r\n")
            && reply.body.contains("Code: 395.")
    );
    server.post("wait_end_of_query=1", sql).expect_error(500, 395);
    assert_eq!(server.post("wait_end_of_query=1", "SELECT * FROM numbers(500000)").text().lines().count(), 500_000);
}

#[test]
fn state_lasts_only_in_a_named_session() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    for sql in ["CREATE TEMPORARY TABLE mine AS SELECT 7", "SET max_block_size = 9", "CREATE DATABASE shop"] {
        server.post("session_id=a", sql).text();
    }
    let sql = "SELECT *, getSetting('max_block_size'), currentDatabase() FROM mine";
    assert_eq!(server.post("session_id=a&max_block_size=5&database=shop", sql).text(), "7\t5\tshop\n");
    assert_eq!(server.post("session_id=a&close_session=1", sql).text(), "7\t9\tdefault\n");
    server.post("session_id=a&session_check=1", sql).expect_error(404, 372);
    server.post("", sql).expect_error(404, 60);
}

#[test]
fn bodies_may_be_compressed_both_ways() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    server.post("", CREATE).text();
    let select = b"SELECT number, 'x' FROM numbers(1000)";
    for encoding in ["gzip", "zstd", "lz4", "br", "deflate", "xz"] {
        let packed =
            server.request("POST /?enable_http_compression=1", &format!("Accept-Encoding: {encoding}\r\n"), select);
        assert!(packed.head.contains(&format!("content-encoding: {encoding}")), "{}", packed.head);
        server
            .request(
                "POST /?query=INSERT+INTO+t+FORMAT+TSV",
                &format!("Content-Encoding: {encoding}\r\n"),
                &packed.bytes,
            )
            .text();
    }
    let frames = server.request("POST /?compress=1", "", select).bytes;
    server.request("POST /?decompress=1&query=INSERT+INTO+t+FORMAT+TSV", "", &frames).text();
    assert_eq!(server.post("", "SELECT count(), sum(id) FROM t").text(), "7000\t3496500\n");
}

#[test]
fn a_form_brings_tables_for_one_query() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    let form = "--cut\r\nContent-Disposition: form-data; name=\"wanted\"; filename=\"w.csv\"\r\n\r\n2\n3\n\r\n\
        --cut\r\nContent-Disposition: form-data; name=\"query\"\r\n\r\nSELECT sum(number) FROM numbers(9) WHERE number IN wanted\r\n--cut--\r\n";
    let reply = server.request(
        "POST /?wanted_types=UInt64&wanted_format=CSV",
        "Content-Type: multipart/form-data; boundary=cut\r\n",
        form.as_bytes(),
    );
    assert_eq!(reply.text(), "5\n");
}

#[test]
fn a_client_that_does_not_read_holds_back_only_its_own_query() {
    let sandbox = Sandbox::new();
    let server = Server::plain(&sandbox);
    let stall = |sql: &str| {
        let mut socket = server.http_socket();
        write!(
            socket,
            "POST /?query_id=stalled HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{sql}",
            sql.len()
        )
        .unwrap();
        server.await_running(1);
        socket
    };
    let _unread = stall("SELECT * FROM system.numbers");
    server.post("", "KILL QUERY WHERE query_id = 'stalled' SYNC").text();
    server.await_running(0);
    drop(stall(ENDLESS));
    server.await_running(0);
}
