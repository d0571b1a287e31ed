//! Neighbouring cells, and the directed edges between them.

use base::Result;
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Function, Kernel, scalar};
use h3o::DirectedEdgeIndex;

use super::{cell, corners, edge};

pub const FUNCTIONS: &[Function] = &[
    H3_INDEXES_ARE_NEIGHBORS,
    H3_GET_UNIDIRECTIONAL_EDGE,
    H3_UNIDIRECTIONAL_EDGE_IS_VALID,
    H3_GET_ORIGIN_INDEX_FROM_UNIDIRECTIONAL_EDGE,
    H3_GET_DESTINATION_INDEX_FROM_UNIDIRECTIONAL_EDGE,
    H3_GET_INDEXES_FROM_UNIDIRECTIONAL_EDGE,
    H3_GET_UNIDIRECTIONAL_EDGES_FROM_HEXAGON,
    H3_GET_UNIDIRECTIONAL_EDGE_BOUNDARY,
];

/// Tells whether two cells share an edge.
/// Example: `h3IndexesAreNeighbors(599508008522743807, 599506957329498111)` gives `1`.
#[scalar]
fn h3_indexes_are_neighbors(first: u64, second: u64) -> Result<bool> {
    Ok(cell(first)?.is_neighbor_with(cell(second)?).unwrap_or(false))
}

/// The edge from one cell to another, or 0 if they are not neighbours.
/// Example: `h3GetUnidirectionalEdge(599508008522743807, 599508008522743807)` gives `0`.
#[scalar]
fn h3_get_unidirectional_edge(origin: u64, destination: u64) -> Result<u64> {
    Ok(cell(origin)?.edge(cell(destination)?).map_or(0, u64::from))
}

/// Tells whether a number names an edge.
/// Example: `h3UnidirectionalEdgeIsValid(1248026354864095231)` gives `1`.
#[scalar]
fn h3_unidirectional_edge_is_valid(index: u64) -> bool {
    DirectedEdgeIndex::try_from(index).is_ok()
}

/// The cell that an edge leads out of.
/// Example: `h3GetOriginIndexFromUnidirectionalEdge(1248026354864095231)` gives `599508008522743807`.
#[scalar]
fn h3_get_origin_index_from_unidirectional_edge(index: u64) -> Result<u64> {
    Ok(edge(index)?.origin().into())
}

/// The cell that an edge leads into.
/// Example: `h3GetResolution(h3GetDestinationIndexFromUnidirectionalEdge(1248026354864095231))` gives `5`.
#[scalar]
fn h3_get_destination_index_from_unidirectional_edge(index: u64) -> Result<u64> {
    Ok(edge(index)?.destination().into())
}

/// The origin and the destination of an edge.
/// Example: `h3GetIndexesFromUnidirectionalEdge(1248026354864095231).origin` gives `599508008522743807`.
#[scalar]
fn h3_get_indexes_from_unidirectional_edge(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "an integer", DataType::is_integer)?;
    let result = DataType::named_tuple(["origin", "destination"].map(|name| (name.into(), DataType::UINT64)));
    let kernel = Kernel::new(result, |args| {
        let indexes = args.numbers::<u64>(0);
        Result::collect(args.rows(), |row| {
            let (origin, destination) = edge(indexes[row])?.cells();
            Ok((u64::from(origin), u64::from(destination)))
        })
    });
    Ok(kernel.casting([DataType::UINT64]))
}

/// The six edges that lead out of a cell. For a pentagon the first is 0.
/// Example: `h3GetUnidirectionalEdgesFromHexagon(599508008522743807)[1]` gives `1248026354864095231`.
#[scalar]
fn h3_get_unidirectional_edges_from_hexagon(index: u64) -> Result<Vec<u64>> {
    let cell = cell(index)?;
    let mut edges = Vec::from_iter(cell.edges().map(u64::from).chain(cell.is_pentagon().then_some(0)));
    edges.sort_unstable();
    Ok(edges)
}

/// The points along an edge, each as its latitude and longitude.
/// Example: `length(h3GetUnidirectionalEdgeBoundary(1248026354864095231))` gives `2`.
#[scalar]
fn h3_get_unidirectional_edge_boundary(index: u64) -> Result<Vec<(f64, f64)>> {
    Ok(corners(edge(index)?.boundary()))
}
