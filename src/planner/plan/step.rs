//! The kinds of step in a plan.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use base::settings::SizeLimit;
use column::kernels::SortOrder;
use column::{Column, Usage, Value};
use expr::{Aggregate, ColumnId, Expr, RuntimeFilter, Set};
use operators::Amount;
use operators::sort::FirstOfGroup;
use operators::window::{Frame, WindowFunction};
use table::{ScanRequest, Table};

use super::{Estimate, Join, Slot};

pub type SortKey = (Expr, SortOrder);

#[derive(Clone)]
pub enum Step {
    Scan(Scan),
    /// Adds columns.
    Compute(Vec<(Slot, Expr)>),
    /// Conditions that must all hold, tried in this order.
    Filter(Vec<Expr>),
    ArrayJoin {
        arrays: Vec<(Slot, Expr)>,
        keeps_empty: bool,
    },
    /// Gives each row once for each of `values`, with those in the new `columns`.
    Replicate {
        columns: Vec<Slot>,
        values: Vec<Vec<Expr>>,
    },
    Aggregate(Aggregation),
    Join(Join),
    /// Its input is sorted by `partition_by` and then `order_by`.
    Window {
        partition_by: Vec<Expr>,
        order_by: Vec<SortKey>,
        calls: Vec<(Slot, WindowCall)>,
    },
    /// Only the first `limit` rows will be used.
    Sort {
        keys: Vec<SortKey>,
        limit: u64,
        /// Receives a condition for the values of the first key that can still be among those rows.
        cutoff: Arc<RuntimeFilter>,
    },
    /// Drops some of the rows that are not `wanted` in their group, by an order that begins with `order`.
    GroupCutoff {
        keys: Vec<Expr>,
        order: SortKey,
        wanted: FirstOfGroup,
    },
    Fill(Fill),
    Distinct {
        keys: Vec<Expr>,
        limit: u64,
    },
    LimitBy {
        keys: Vec<Expr>,
        offset: u64,
        count: u64,
    },
    Limit {
        offset: Amount,
        count: Amount,
        ties: Vec<Expr>,
    },
    /// Passes its rows on, and counts them.
    Count(operators::RowCount),
    /// Passes its rows on until they, or their distinct `keys`, are more than a setting allows.
    SizeLimit {
        keys: Vec<Expr>,
        limit: SizeLimit,
    },
    /// Has `values` for the columns from each input.
    Union {
        columns: Vec<Slot>,
        values: Vec<Vec<Expr>>,
        /// Whether the rows of each input must come after those of the one before.
        is_in_turn: bool,
    },
    /// Adds columns of a table, each with its position, for the rows that a scan has given the ids of.
    Fetch {
        table: Arc<dyn Table>,
        row_id: Expr,
        columns: Vec<(Slot, usize)>,
    },
    /// Fills the set from its second input before it reads the first.
    CreateSet {
        set: Arc<Set>,
        values: Vec<Expr>,
    },
    /// Stores `values` of its second input in the buffer of this number, before it reads the first.
    Common {
        buffer: usize,
        values: Vec<Expr>,
    },
    /// Gives some of the values, each with its position, that a [`Step::Common`] above it has stored.
    ReadCommon {
        buffer: usize,
        columns: Vec<(Slot, usize)>,
    },
}

#[derive(Clone)]
pub struct Scan {
    pub table: Arc<dyn Table>,
    pub name: String,
    /// Whether `table` is a projection that stands in for its parent. The name is then the projection's.
    pub is_projection: bool,
    /// Scans of a statement that have the same number here read the same rows.
    pub source: Option<usize>,
    /// One for each column of the table's header.
    pub columns: Vec<Slot>,
    pub row_id: Option<Slot>,
    pub filters: Vec<Expr>,
    pub runtime_filters: Vec<(ColumnId, Arc<RuntimeFilter>)>,
    pub limit: Option<u64>,
    /// See [`ScanRequest::usages`].
    pub usages: HashMap<usize, Usage>,
    /// See [`ScanRequest::takes_any_order`].
    pub takes_any_order: bool,
    /// Kept because it takes reading a sample. It is first asked for when the filters are in place.
    pub estimate: OnceLock<Box<Estimate>>,
}

impl Scan {
    pub fn new(table: Arc<dyn Table>, name: String) -> Self {
        let columns = table.header().iter().map(|field| Slot::new(&*field.name, field.data_type.clone())).collect();
        Self {
            table,
            name,
            columns,
            is_projection: false,
            source: None,
            row_id: None,
            filters: Vec::new(),
            runtime_filters: Vec::new(),
            limit: None,
            usages: HashMap::new(),
            takes_any_order: false,
            estimate: OnceLock::new(),
        }
    }

    /// Where the table has a column.
    pub fn position(&self, id: ColumnId) -> usize {
        // Ids are given out in order, so this is nearly always right at once.
        let guess = self.columns.first().map_or(0, |first| id.0.wrapping_sub(first.id.0) as usize);
        let found = self.columns.get(guess).filter(|slot| slot.id == id).map(|_| guess);
        found.or_else(|| self.columns.iter().position(|slot| slot.id == id)).unwrap_or(ScanRequest::ROW_ID)
    }

    /// The filters as the table wants them, over the positions of its columns.
    pub fn table_filters(&self) -> Vec<Expr> {
        self.filters.iter().map(|filter| self.over_positions(filter)).collect()
    }

    pub fn over_positions(&self, expr: &Expr) -> Expr {
        expr.replace(&mut |part| {
            let id = part.as_column().filter(|id| !id.is_lambda_parameter())?;
            Some(Expr::column(ColumnId(self.position(id) as u32), part.data_type().clone()))
        })
    }

    /// What to ask of the table so as to give `output`, and the columns that it answers with.
    pub fn request(&self, output: &[Slot], settings: &base::Settings) -> (Vec<Slot>, ScanRequest) {
        let mut slots = output.to_vec();
        if !self.is_columnar() {
            // The filter is a step of its own, which needs its columns.
            let mut read = Expr::and(self.filters.clone()).columns();
            output.iter().for_each(|slot| _ = read.remove(&slot.id));
            slots.extend(self.columns.iter().filter(|slot| read.contains(&slot.id)).cloned());
        }
        let runtime_filters = self.runtime_filters.iter().map(|(id, filter)| (self.position(*id), filter.clone()));
        let request = ScanRequest {
            filters: self.table_filters(),
            runtime_filters: runtime_filters.collect(),
            limit: self.limit,
            usages: self.usages.clone(),
            takes_any_order: self.takes_any_order,
            ..ScanRequest::new(slots.iter().map(|slot| self.position(slot.id)).collect(), settings)
        };
        (slots, request)
    }

    /// Whether the table applies filters itself, exactly.
    pub fn is_columnar(&self) -> bool {
        self.table.fragments().is_some()
    }
}

#[derive(Clone, Default)]
pub struct Aggregation {
    /// A key that is a plain column may keep that column's id.
    pub keys: Vec<(Slot, Expr)>,
    pub calls: Vec<(Slot, AggregateCall)>,
    pub totals: Option<Totals>,
    /// Under a LIMIT with no order: how many groups are wanted, and the filter that tells the scan which were picked.
    pub first_keys: Option<(usize, Arc<RuntimeFilter>)>,
    /// The result of a call by which a top-N orders the groups, and its cut-off.
    pub cutoff: Option<(ColumnId, Arc<RuntimeFilter>)>,
}

#[derive(Clone, PartialEq)]
pub struct AggregateCall {
    pub function: Aggregate,
    pub arguments: Vec<Expr>,
}

impl AggregateCall {
    /// With its combinators.
    pub fn name(&self) -> &str {
        &self.function.signature.name
    }
}

#[derive(Clone)]
pub struct Totals {
    /// Picks the groups that count, from the step's own output.
    pub counted: Expr,
    pub result: Arc<OnceLock<Vec<Column>>>,
}

#[derive(Clone, PartialEq)]
pub struct WindowCall {
    pub function: WindowFunction,
    pub arguments: Vec<Expr>,
    pub frame: Frame,
}

/// All that is filled, interpolated or part of the prefix is a plain column.
#[derive(Clone)]
pub struct Fill {
    pub prefix: Vec<Expr>,
    pub keys: Vec<FillKey>,
    /// Columns, and their values in terms of the row before.
    pub interpolations: Vec<(Expr, Expr)>,
}

#[derive(Clone)]
pub struct FillKey {
    pub column: Expr,
    pub descending: bool,
    pub from: Option<Value>,
    pub to: Option<Value>,
    /// In terms of `column`.
    pub step: Expr,
    pub is_even: bool,
    pub staleness: Option<Expr>,
}

/// The one list of the expressions that a step computes over its input, for both kinds of borrow.
macro_rules! expressions {
    ($step:ident, $iter:ident $(, $mut:tt)?) => {
        match $step {
            Step::Scan(scan) => scan.filters.$iter().collect(),
            Step::Compute(columns) | Step::ArrayJoin { arrays: columns, .. } => columns.$iter().map(|column| &$($mut)? column.1).collect(),
            Step::Filter(list)
            | Step::Distinct { keys: list, .. }
            | Step::LimitBy { keys: list, .. }
            | Step::Limit { ties: list, .. }
            | Step::SizeLimit { keys: list, .. }
            | Step::Common { values: list, .. }
            | Step::CreateSet { values: list, .. } => list.$iter().collect(),
            Step::Replicate { values, .. } | Step::Union { values, .. } => values.$iter().flatten().collect(),
            Step::Aggregate(Aggregation { keys, calls, .. }) => {
                keys.$iter().map(|key| &$($mut)? key.1).chain(calls.$iter().flat_map(|call| &$($mut)? call.1.arguments)).collect()
            }
            Step::Join(Join { conditions, nearest, .. }) => conditions.$iter().chain(nearest).collect(),
            Step::Window { partition_by, order_by, calls } => {
                let keys = partition_by.$iter().chain(order_by.$iter().map(|key| &$($mut)? key.0));
                keys.chain(calls.$iter().flat_map(|call| &$($mut)? call.1.arguments)).collect()
            }
            Step::Sort { keys, .. } => keys.$iter().map(|key| &$($mut)? key.0).collect(),
            Step::Fill(Fill { prefix, keys, interpolations }) => {
                let interpolations = interpolations.$iter().flat_map(|(column, value)| [column, value]);
                prefix.$iter().chain(keys.$iter().map(|key| &$($mut)? key.column)).chain(interpolations).collect()
            }
            Step::GroupCutoff { keys, order, .. } => keys.$iter().chain([&$($mut)? order.0]).collect(),
            Step::Count(_) | Step::ReadCommon { .. } => Vec::new(),
            Step::Fetch { row_id, .. } => vec![row_id],
        }
    };
}

impl Step {
    pub fn sort(keys: Vec<SortKey>) -> Self {
        Self::Sort { keys, limit: u64::MAX, cutoff: Arc::default() }
    }

    pub fn distinct(keys: Vec<Expr>) -> Self {
        Self::Distinct { keys, limit: u64::MAX }
    }

    pub fn first_rows(count: u64) -> Self {
        Self::Limit { offset: Amount::First(0), count: Amount::First(count), ties: Vec::new() }
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        expressions!(self, iter)
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        expressions!(self, iter_mut, mut)
    }

    /// Whether what it computes depends on which rows it sees, or on chance.
    pub fn is_volatile(&self) -> bool {
        self.expressions().into_iter().any(Expr::is_volatile)
    }

    /// Whether the columns of its inputs are in its output.
    pub fn passes_input_on(&self) -> bool {
        !matches!(self, Self::Aggregate(_) | Self::Union { .. })
    }

    /// The columns that it makes.
    pub fn new_columns(&self) -> Vec<&Slot> {
        fn slots<T>(columns: &[(Slot, T)]) -> Vec<&Slot> {
            columns.iter().map(|column| &column.0).collect()
        }
        match self {
            Self::Scan(scan) => scan.columns.iter().chain(&scan.row_id).collect(),
            Self::Compute(columns) | Self::ArrayJoin { arrays: columns, .. } => slots(columns),
            Self::Replicate { columns, .. } | Self::Union { columns, .. } => columns.iter().collect(),
            Self::Aggregate(aggregation) => [slots(&aggregation.keys), slots(&aggregation.calls)].concat(),
            Self::Window { calls, .. } => slots(calls),
            Self::Fetch { columns, .. } | Self::ReadCommon { columns, .. } => slots(columns),
            _ => Vec::new(),
        }
    }

    /// ClickHouse's name for it.
    pub fn name(&self) -> String {
        String::from(match self {
            Self::Scan(scan) => return format!("ReadFrom{}", scan.table.engine()),
            Self::Compute(_) => "Expression",
            Self::Filter(_) => "Filter",
            Self::ArrayJoin { .. } => "ArrayJoin",
            Self::Replicate { .. } => "GroupingSets",
            Self::Aggregate(_) => "Aggregating",
            Self::Join(_) => "Join",
            Self::Window { .. } => "Window",
            Self::Sort { .. } => "Sorting",
            Self::GroupCutoff { .. } => "GroupCutoff",
            Self::Common { .. } => "CommonSubplan",
            Self::ReadCommon { .. } => "ReadFromCommonBuffer",
            Self::Fill(_) => "Filling",
            Self::Distinct { .. } => "Distinct",
            Self::LimitBy { .. } => "LimitBy",
            Self::Limit { .. } => "Limit",
            Self::Count(_) => "Counting",
            Self::SizeLimit { .. } => "SizeLimit",
            Self::Union { .. } => "Union",
            Self::Fetch { .. } => "LazilyRead",
            Self::CreateSet { .. } => "CreatingSets",
        })
    }
}
