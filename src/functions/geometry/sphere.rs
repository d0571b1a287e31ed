//! Figures on a sphere. Seen from its centre a great circle is a straight line, so figures that fit into one hemisphere
//! are projected onto a plane, where the Cartesian algorithms hold for them.

use std::f64::consts::FRAC_PI_2;

use base::{Result, bail};
use geo::{Coord, LineString};

use super::Figure;

/// Closer to the horizon, the projection is too stretched to compute with.
const MAX_RADIUS: f64 = FRAC_PI_2 - 0.01;

/// A direction from the centre of the sphere.
#[derive(Clone, Copy)]
pub struct Vector([f64; 3]);

impl Vector {
    pub fn towards(position: Coord) -> Self {
        let (longitude, latitude) = (position.x.to_radians(), position.y.to_radians());
        Self([latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()])
    }

    fn position(self) -> Coord {
        let [x, y, z] = self.0;
        Coord { x: y.atan2(x).to_degrees(), y: z.atan2(x.hypot(y)).to_degrees() }
    }

    /// This vector plus a multiple of another.
    fn plus(self, factor: f64, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] + factor * other.0[axis]))
    }

    fn dot(self, other: Self) -> f64 {
        (0..3).map(|axis| self.0[axis] * other.0[axis]).sum()
    }

    fn cross(self, other: Self) -> Self {
        Self([(1, 2), (2, 0), (0, 1)].map(|(next, last)| self.0[next] * other.0[last] - self.0[last] * other.0[next]))
    }

    fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    fn angle_to(self, other: Self) -> f64 {
        self.cross(other).length().atan2(self.dot(other))
    }

    /// The angle to the nearest point of an arc.
    pub fn angle_to_arc(self, start: Self, end: Self) -> f64 {
        let pole = start.cross(end);
        let is_beside = start.cross(self).dot(pole) > 0.0 && self.cross(end).dot(pole) > 0.0;
        if is_beside { (FRAC_PI_2 - self.angle_to(pole)).abs() } else { self.angle_to(start).min(self.angle_to(end)) }
    }
}

/// The area of a ring, which is negative if it runs counterclockwise. It is summed over a fan of triangles, each by the
/// formula of Van Oosterom and Strackee.
pub fn ring_area(ring: &LineString) -> f64 {
    let corners = Vec::from_iter(ring.0.iter().copied().map(Vector::towards));
    let triangle = |pair: &[Vector]| {
        let [first, second, third] = [corners[0], pair[0], pair[1]];
        // Differences keep the digits of a small triangle.
        let volume = first.dot(third.plus(-1.0, first).cross(second.plus(-1.0, first)));
        2.0 * volume.atan2(1.0 + first.dot(second) + second.dot(third) + third.dot(first))
    };
    corners.windows(2).map(triangle).sum()
}

/// A circle on the sphere around some points.
struct Cap {
    centre: Vector,
    radius: f64,
}

impl Cap {
    fn around(points: impl Iterator<Item = Coord>) -> Self {
        let vectors = Vec::from_iter(points.map(Vector::towards));
        let middle = |axis: usize| {
            let values = vectors.iter().map(|vector| vector.0[axis]);
            values.clone().fold(1.0, f64::min).midpoint(values.fold(-1.0, f64::max))
        };
        let centre = Vector::towards(Vector([0, 1, 2].map(middle)).position());
        Self { centre, radius: vectors.iter().map(|vector| vector.angle_to(centre)).fold(0.0, f64::max) }
    }
}

/// The gnomonic projection, onto the plane that touches the sphere at `centre`.
pub struct Projection {
    centre: Vector,
    east: Vector,
    north: Vector,
}

impl Projection {
    /// One that shows both figures, or `None` if they lie too far apart for that, and so have no point in common.
    pub fn of(first: &Figure, second: &Figure) -> Result<Option<Self>> {
        let Cap { centre, radius } = Cap::around(first.points().chain(second.points()));
        if radius <= MAX_RADIUS {
            let east = Vector::towards(Coord { x: centre.position().x + 90.0, y: 0.0 });
            return Ok(Some(Self { centre, east, north: centre.cross(east) }));
        }
        let [first, second] = [first, second].map(|figure| Cap::around(figure.points()));
        let is_apart = first.centre.angle_to(second.centre) > first.radius + second.radius;
        if !is_apart || first.radius.max(second.radius) > MAX_RADIUS {
            bail!(NotImplemented, "comparing figures that do not fit into one hemisphere is not implemented");
        }
        Ok(None)
    }

    pub fn onto_plane(&self, position: Coord) -> Coord {
        let vector = Vector::towards(position);
        Coord { x: vector.dot(self.east), y: vector.dot(self.north) } / vector.dot(self.centre)
    }

    pub fn onto_sphere(&self, point: Coord) -> Coord {
        self.centre.plus(point.x, self.east).plus(point.y, self.north).position()
    }

    pub fn show(&self, figure: &Figure) -> Figure {
        figure.map_points(|position| self.onto_plane(position))
    }
}
