//! Window definitions.

use base::Result;

use super::Parser;
use crate::ast::{Frame, FrameBound, FrameUnit, Over, Window};

impl Parser<'_> {
    pub(super) fn over(&mut self) -> Result<Over> {
        Ok(if self.at("(") { Over::Window(Box::new(self.window()?)) } else { Over::Named(self.name()?) })
    }

    pub(super) fn window(&mut self) -> Result<Window> {
        self.expect("(")?;
        let at_clause =
            self.peek().is_any(&["PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS"]) && !self.ahead(1).is(")");
        let parent = (self.peek().is_name() && !at_clause).then(|| self.name()).transpose()?;
        let partition_by = self.after("PARTITION BY", |parser| parser.list(Self::aliased))?.unwrap_or_default();
        let order_by = self.after("ORDER BY", |parser| parser.list(Self::order_key))?.unwrap_or_default();
        let units = [("ROWS", FrameUnit::Rows), ("RANGE", FrameUnit::Range), ("GROUPS", FrameUnit::Groups)];
        let frame = self.choose(&units).map(|unit| self.frame(unit)).transpose()?;
        self.expect(")")?;
        Ok(Window { parent, partition_by, order_by, frame })
    }

    fn frame(&mut self, unit: FrameUnit) -> Result<Frame> {
        if !self.eat("BETWEEN") {
            return Ok(Frame { unit, start: self.frame_bound()?, end: FrameBound::CurrentRow });
        }
        let start = self.frame_bound()?;
        self.expect("AND")?;
        Ok(Frame { unit, start, end: self.frame_bound()? })
    }

    fn frame_bound(&mut self) -> Result<FrameBound> {
        if self.eat("CURRENT ROW") {
            return Ok(FrameBound::CurrentRow);
        }
        let offset = if self.eat("UNBOUNDED") { None } else { Some(self.expr()?) };
        if self.eat("PRECEDING") {
            Ok(offset.map_or(FrameBound::UnboundedPreceding, FrameBound::Preceding))
        } else if self.eat("FOLLOWING") {
            Ok(offset.map_or(FrameBound::UnboundedFollowing, FrameBound::Following))
        } else {
            Err(self.expected("PRECEDING or FOLLOWING"))
        }
    }
}
