//! A plan as text, for EXPLAIN.

use expr::{Evaluator, Expr};
use operators::Amount;
use operators::join::{JoinKind, Matches};

use super::{Names, Plan, Slot, SortKey, Step};

/// What EXPLAIN tells of each step beside its name.
#[derive(Clone, Copy)]
pub struct Detail {
    /// What it computes.
    pub actions: bool,
    /// Its columns.
    pub header: bool,
    /// How much of a table each of its indexes leaves to be read.
    pub indexes: bool,
}

impl Plan {
    pub fn explain(&self, detail: Detail, compiles: bool) -> Vec<String> {
        let Detail { actions, header, indexes } = detail;
        let mut details = if actions { self.details() } else { Vec::new() };
        if let Step::Scan(scan) = &self.step {
            details.extend(scan.table.explain_request(&scan.request(&self.output, &base::Settings::default()).1));
        }
        if actions && compiles {
            details.push(("Compiled if quicker", self.compilable()));
        }
        if header {
            details.push(("Header", list(self.output.iter().map(|slot| format!("{} {}", slot.name, slot.data_type)))));
        }
        let margin = if self.inputs.is_empty() { "   " } else { "│  " };
        let title = match &self.step {
            Step::Scan(scan) if !scan.name.is_empty() => format!("{} ({})", self.step.name(), scan.name),
            Step::Common { buffer, .. } | Step::ReadCommon { buffer, .. } => {
                format!("{} (#{buffer})", self.step.name())
            }
            step => step.name(),
        };
        let details = details
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| format!("{margin}{label}: {text}"));
        let mut lines = Vec::from_iter([title].into_iter().chain(details));
        if indexes && let Step::Scan(scan) = &self.step {
            let stages =
                scan.table.explain_indexes(&scan.table_filters()).unwrap_or_else(|error| vec![error.to_string()]);
            lines.extend((!stages.is_empty()).then(|| format!("{margin}Indexes:")));
            lines.extend(stages.iter().map(|line| format!("{margin}  {line}")));
        }
        for (index, input) in self.inputs.iter().enumerate() {
            let (branch, below) =
                if index + 1 == self.inputs.len() { ("└──", "   ") } else { ("├──", "│  ") };
            let input = input.explain(detail, compiles).into_iter().enumerate();
            lines.extend(input.map(|(number, line)| format!("{}{line}", if number == 0 { branch } else { below })));
        }
        lines
    }

    /// The chains of the step's expressions that the evaluator would time as machine code, once it has run a while.
    fn compilable(&self) -> String {
        let (input, expressions) = match &self.step {
            Step::Scan(scan) if !scan.is_columnar() => (&scan.columns, vec![Expr::and(scan.filters.clone())]),
            Step::Filter(conditions) => (&self.inputs[0].output, vec![Expr::and(conditions.clone())]),
            Step::Compute(_) | Step::Aggregate(_) | Step::Sort { .. } | Step::Distinct { .. } => {
                (&self.inputs[0].output, self.step.expressions().into_iter().cloned().collect())
            }
            _ => return String::new(),
        };
        let evaluator = Evaluator::new(&expressions, &Vec::from_iter(input.iter().map(|slot| slot.id)));
        let names = Names::of(input);
        list(evaluator.iter().flat_map(Evaluator::compilable).map(|expr| names.describe(expr)))
    }

    fn details(&self) -> Vec<(&'static str, String)> {
        let names = Names::of(self.inputs.iter().flat_map(|input| &input.output).chain(self.step.new_columns()));
        let show = |expressions: &[Expr]| list(expressions.iter().map(|expr| names.describe(expr)));
        let defined = |columns: &[(Slot, Expr)]| list(columns.iter().map(|(_, expr)| names.describe(expr)));
        let order = |keys: &[SortKey]| {
            list(keys.iter().map(|(key, order)| {
                format!("{} {}", names.describe(key), if order.descending { "DESC" } else { "ASC" })
            }))
        };
        let made = || list(self.step.new_columns().iter().map(|slot| slot.name.to_string()));
        let count = |count: u64| if count == u64::MAX { String::new() } else { count.to_string() };
        match &self.step {
            Step::Scan(scan) => {
                let watched =
                    scan.runtime_filters.iter().map(|(id, _)| scan.columns[scan.position(*id)].name.to_string());
                vec![
                    ("Output", list(self.output.iter().map(|slot| slot.name.to_string()))),
                    (if scan.is_columnar() { "Prewhere" } else { "Filter" }, show(&scan.filters)),
                    ("Runtime filters", list(watched)),
                    ("Limit", count(scan.limit.unwrap_or(u64::MAX))),
                ]
            }
            Step::Compute(columns) => vec![("Computes", defined(columns))],
            Step::Filter(conditions) => vec![("Conditions", show(conditions))],
            Step::ArrayJoin { arrays, .. } => vec![("Arrays", defined(arrays))],
            Step::Replicate { values, .. } => values.iter().map(|values| ("Set", show(values))).collect(),
            Step::Aggregate(aggregation) => {
                let calls = aggregation
                    .calls
                    .iter()
                    .map(|(_, call)| format!("{}({})", call.function.signature.name, show(&call.arguments)));
                vec![("Keys", defined(&aggregation.keys)), ("Aggregates", list(calls))]
            }
            Step::Join(join) => vec![
                ("Type", join_type(join.kind)),
                ("Conditions", show(&join.conditions)),
                ("ASOF", show(join.nearest.as_slice())),
            ],
            Step::Window { partition_by, order_by, .. } => {
                vec![("Partition by", show(partition_by)), ("Order by", order(order_by)), ("Functions", made())]
            }
            Step::Sort { keys, limit, .. } => vec![("Order by", order(keys)), ("Limit", count(*limit))],
            Step::GroupCutoff { keys, order: key, wanted } => vec![
                ("Keys", show(keys)),
                ("Order by", order(std::slice::from_ref(key))),
                ("Limit", wanted.count.to_string()),
            ],
            Step::Common { values, .. } => vec![("Columns", show(values))],
            Step::Fill(fill) => vec![("Keys", list(fill.keys.iter().map(|key| names.describe(&key.column))))],
            Step::Distinct { keys, limit } | Step::LimitBy { keys, count: limit, .. } => {
                vec![("Keys", show(keys)), ("Limit", count(*limit))]
            }
            Step::Limit { offset, count, ties } => vec![
                ("Limit", amount(*count, Amount::ALL)),
                ("Offset", amount(*offset, Amount::First(0))),
                ("With ties", show(ties)),
            ],
            Step::Union { .. } | Step::Fetch { .. } | Step::ReadCommon { .. } => vec![("Columns", made())],
            Step::Count(_) => Vec::new(),
            Step::SizeLimit { keys, .. } => vec![("Keys", show(keys))],
            Step::CreateSet { values, .. } => vec![("Set of", show(values))],
        }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn amount(amount: Amount, default: Amount) -> String {
    match amount {
        _ if amount == default => String::new(),
        Amount::First(count) => count.to_string(),
        Amount::Last(count) => format!("-{count}"),
        Amount::Fraction(fraction) => fraction.to_string(),
    }
}

fn join_type(kind: JoinKind) -> String {
    let side = match (kind.left.keeps_unmatched, kind.right.keeps_unmatched) {
        (true, true) => "full",
        (true, false) => "left",
        (false, true) => "right",
        (false, false) => "inner",
    };
    match (kind.left.matches == Matches::All, kind.right.matches == Matches::All) {
        _ if !kind.gives_matches => format!("{side} anti"),
        (true, true) => side.into(),
        (false, true) if side == "inner" => "left semi".into(),
        (true, false) if side == "inner" => "right semi".into(),
        _ => format!("{side} any"),
    }
}
