//! What `EXPLAIN PIPELINE` prints.

use column::{DataType, Field};
use granula_pipeline::Pipe;

use crate::toys::{Store, header, limit, map, numbers, unfold};

fn scan(lanes: usize) -> Pipe {
    numbers(10, lanes).0.end_step("Scan")
}

#[test]
fn text_has_clickhouses_layout() {
    let left = map(scan(2), |rows| Ok(rows.to_vec())).end_step("Expression");
    let right = Store::default().fill(Pipe::unite(vec![scan(1), scan(2)]).end_step("Union"));
    let joined = left.add_gated_expand(right, header(), |_| unfold(|n| vec![n], Vec::new())).end_step("Join");
    let expected = "\
(Limit)
Limit
  RestoreOrder 2 → 1
    Limit × 2
      (Join)
      Unfold × 2 2 → 1
        Resize 3 → 2
          Fill × 3
            (Expression)
            Map × 2
              (Scan)
              Read × 2 0 → 1
            (Union)
              (Scan)
              Read 0 → 1
              (Scan)
              Read × 2 0 → 1";
    assert_eq!(limit(joined, 1).end_step("Limit").diagram().text(false).join("\n"), expected);
}

#[test]
fn headers_and_processors_outside_any_step_are_shown() {
    let pair = [Field::new("a", DataType::UINT64), Field::new("b", DataType::UINT64)];
    let expected = "\
Resize 2 → 1
Header: a UInt64
        b UInt64
  (Scan)
  Read × 2 0 → 1
  Header: n UInt64";
    assert_eq!(scan(2).with_header(pair.into()).resize(1).diagram().text(true).join("\n"), expected);
}

#[test]
fn a_chain_is_not_taken_for_lanes() {
    assert_eq!(limit(numbers(10, 1).0, 1).diagram().text(false), ["Limit", "  Limit", "    Read 0 → 1"]);
}

#[test]
fn graph_is_dot_whatever_the_names() {
    let pipe = numbers(10, 2).0.end_step("\"a\\N&lt;\n").resize(1);
    let expected = r#"digraph
{
  rankdir="LR";
  node [shape=rect];
  n2 [label="Resize 2 → 1"];
  subgraph cluster_0 {
    label="\"a\\N&amp;lt;\n";
    n0 [label="Read × 2 0 → 1"];
  }
  n0 -> n2 [label="× 2\nn UInt64"];
}"#;
    assert_eq!(pipe.diagram().dot(true, true).join("\n"), expected);
    assert_eq!(pipe.diagram().dot(false, false).iter().filter(|line| line.contains("->")).count(), 2);
}
