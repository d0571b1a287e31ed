//! PIVOT and UNPIVOT. The standard's spelling and DuckDB's give the same tree.

use super::{Expr, Name, TableExpr};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reshape {
    pub table: TableExpr,
    pub kind: ReshapeKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ReshapeKind {
    Pivot(Pivot),
    Unpivot(Unpivot),
}

/// Makes a column of each value of a key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pivot {
    pub keys: Vec<Expr>,
    /// Those of the one key that get a column, each perhaps with its name as an alias. Without any, all do.
    pub values: Vec<Expr>,
    /// What a cell holds. Without any, it counts its rows.
    pub aggregates: Vec<Expr>,
    /// Without any, the rows are grouped by all columns that are not named otherwise.
    pub groups: Vec<Expr>,
}

/// Makes a row of each of some columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unpivot {
    pub columns: Vec<Expr>,
    /// What to call the two new columns.
    pub name: Name,
    pub value: Name,
    pub includes_nulls: bool,
}

impl ReshapeKind {
    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Pivot(Pivot { keys, values, aggregates, groups }) => {
                [keys, values, aggregates, groups].into_iter().flatten().collect()
            }
            Self::Unpivot(unpivot) => unpivot.columns.iter_mut().collect(),
        }
    }
}
