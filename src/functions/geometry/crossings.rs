//! Finding where edges meet.

use base::{Result, bail};
use geo::line_intersection::{LineIntersection, line_intersection};
use geo::{Coord, Line};

/// An outline that meets itself more often is no map of anything, and would take gigabytes to untangle.
const MAX_CROSSINGS: usize = 1 << 21;

pub struct Crossing {
    /// The positions of the two edges, the lesser first.
    pub edges: [usize; 2],
    pub point: Coord,
    /// Whether the point is an end of neither edge.
    pub is_proper: bool,
}

/// Sweeps from left to right, so only edges that overlap in x are compared. Edges that run along each other are left out.
pub fn crossings(edges: &[Line]) -> Result<Vec<Crossing>> {
    let left = |edge: usize| edges[edge].start.x.min(edges[edge].end.x);
    let mut order = Vec::from_iter(0..edges.len());
    order.sort_by(|&first, &second| left(first).total_cmp(&left(second)));
    let mut found = Vec::new();
    for (position, &first) in order.iter().enumerate() {
        let right = edges[first].start.x.max(edges[first].end.x);
        for &second in order[position + 1..].iter().take_while(|&&second| left(second) <= right) {
            let meeting = line_intersection(edges[first], edges[second]);
            if let Some(LineIntersection::SinglePoint { intersection: point, is_proper }) = meeting {
                found.push(Crossing { edges: [first.min(second), first.max(second)], point, is_proper });
            }
        }
        // Each edge meets the next one of its ring.
        if found.len() > edges.len() + MAX_CROSSINGS {
            bail!(TooLargeArraySize, "the outlines cross more than {MAX_CROSSINGS} times");
        }
        base::watch::check()?;
    }
    Ok(found)
}
