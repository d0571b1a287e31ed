//! The code that computes a bound call, a column at a time.

use std::cell::OnceCell;
use std::sync::Arc;

use base::{Result, bail};
use column::Locale;
use column::kernels::interleave;
use column::time::Zone;
use column::{Column, DataType, Lists, Mask, Native, Strings, Tuples, bfloat16};

use crate::{Expr, Instruction, Operation};

type Body = dyn Fn(&Args) -> Result<Column> + Send + Sync;

/// A body with its result type, and what it promises.
///
/// The body must work row by row, for it may be run on a single row that stands for a constant, or on the
/// entries of a dictionary. It may return its column in any form. It is never run on zero rows.
pub struct Kernel {
    result: DataType,
    body: Box<Body>,
    argument_types: Vec<DataType>,
    pub(super) takes_nulls: bool,
    pub(crate) can_fail: bool,
    pub(crate) is_volatile: bool,
    is_monotonic: bool,
    pub(crate) instruction: Option<Instruction>,
    /// What was [pinned](Zone::pin) when the call was bound.
    pub(crate) zone: Zone,
    /// That of the statement which bound the call.
    locale: Locale,
}

impl Kernel {
    pub fn new(result: DataType, body: impl Fn(&Args) -> Result<Column> + Send + Sync + 'static) -> Self {
        let body = Box::new(body);
        let argument_types = Vec::new();
        Self {
            result,
            body,
            argument_types,
            takes_nulls: false,
            can_fail: true,
            is_volatile: false,
            is_monotonic: false,
            instruction: None,
            zone: Zone::pinned(),
            locale: Locale::current(),
        }
    }

    /// A call on the elements of `[]`, of which there are none.
    pub(super) fn nothing() -> Self {
        Self::new(DataType::Nothing, |args| Ok(DataType::Nothing.default_column(args.rows())))
    }

    /// Gives the result another type of the same layout, such as a tuple with names.
    pub fn typed(self, result: DataType) -> Self {
        Self { result, ..self }
    }

    /// Asks for the leading arguments to be cast to these types before the body sees them.
    pub fn casting(self, argument_types: impl IntoIterator<Item = DataType>) -> Self {
        Self { argument_types: argument_types.into_iter().collect(), ..self }
    }

    /// A body that cannot fail may also be run on rows that are NULL or that no branch wants, which is quicker
    /// than leaving them out. It must then accept any value of its types, and strings of any length.
    pub fn can_fail(self, can_fail: bool) -> Self {
        Self { can_fail, ..self }
    }

    /// Promises that the result never falls as the one argument that is not constant rises, so that an index can
    /// apply the function to the bounds of a granule.
    pub fn monotonic(self, is_monotonic: bool) -> Self {
        Self { is_monotonic, ..self }
    }

    /// Promises that the body does just what `instruction` does, and then wraps around to the result type. It may then
    /// be compiled into one loop with its neighbours.
    pub fn compiled_as(self, instruction: impl Into<Option<Instruction>>) -> Self {
        Self { instruction: instruction.into(), ..self }
    }

    pub fn is_monotonic(&self) -> bool {
        self.is_monotonic
    }

    /// The body sees nullable columns, and the result type is as given.
    pub fn taking_nulls(self) -> Self {
        Self { takes_nulls: true, ..self }
    }

    /// The call of this kernel, after the casts that [`Kernel::casting`] asked for.
    pub fn bind(mut self, name: &'static str, mut arguments: Vec<Expr>) -> Result<Expr> {
        for (argument, wanted) in arguments.iter_mut().zip(std::mem::take(&mut self.argument_types)) {
            let stays_nullable = argument.data_type().is_nullable() && !self.takes_nulls;
            let wanted = if stays_nullable { wanted.nullable() } else { wanted };
            if argument.data_type().plain() != wanted {
                let is_low_cardinality = matches!(argument.data_type(), DataType::LowCardinality(_));
                *argument =
                    argument.clone().cast(&if is_low_cardinality { wanted.low_cardinality() } else { wanted })?;
            }
        }
        Ok(self.call(name, arguments))
    }

    pub fn takes_nulls(&self) -> bool {
        self.takes_nulls
    }

    /// The call of this kernel on arguments that need no cast, with `Nullable` and `LowCardinality` carried over.
    /// Calls of one name on equal arguments are taken to be equal.
    pub fn call(self, name: &'static str, arguments: Vec<Expr>) -> Expr {
        let mut data_type = self.result.clone();
        if !self.takes_nulls {
            if arguments.iter().any(|argument| argument.data_type().is_nullable()) {
                data_type = data_type.nullable();
            }
            let is_low_cardinality = |argument: &&Expr| matches!(argument.data_type(), DataType::LowCardinality(_));
            let varying = Vec::from_iter(arguments.iter().filter(|argument| argument.as_constant().is_none()));
            if arguments.iter().any(|argument| is_low_cardinality(&argument))
                && varying.len() <= 1
                && varying.iter().all(is_low_cardinality)
            {
                data_type = data_type.low_cardinality();
            }
        }
        Expr::call(name, Operation::Kernel(Arc::new(self)), arguments, data_type)
    }

    /// Runs the body, around the rows in which an argument is NULL.
    pub(crate) fn run(&self, columns: &[Column], rows: usize) -> Result<Column> {
        let validities = columns.iter().filter(|_| !self.takes_nulls).filter_map(Column::validity);
        let Some(valid) = validities.reduce(|all, valid| all.and(&valid)) else {
            return self.run_body(columns.to_vec(), rows);
        };
        let values = columns.iter().map(Column::without_nulls);
        let can_be_null = self.result.nullable().is_nullable();
        let result = if valid.all() || !self.can_fail && can_be_null {
            self.run_body(values.collect(), rows)?
        } else {
            let present = self.run_body(values.map(|column| column.filter(&valid)).collect(), valid.count())?;
            interleave(&valid, &present, &self.result.default_column(1))
        };
        Ok(if can_be_null { Column::nullable(result, valid) } else { result })
    }

    fn run_body(&self, columns: Vec<Column>, rows: usize) -> Result<Column> {
        if rows == 0 {
            return Ok(self.result.default_column(0));
        }
        let _locale = self.locale.install();
        let _zone = self.zone.pin();
        let result = (self.body)(&Args::new(columns, rows))?;
        debug_assert_eq!(result.len(), rows);
        // A body computes a `BFloat16` as it would a `Float32`.
        Ok(if self.result.holds_bfloat16() { bfloat16::truncate_column(&result, &self.result) } else { result })
    }
}

/// The argument columns of a kernel or an aggregate. They are flattened only if asked for by layout.
pub struct Args {
    columns: Vec<Column>,
    flat: Vec<OnceCell<Column>>,
    rows: usize,
}

impl Args {
    pub fn new(columns: Vec<Column>, rows: usize) -> Self {
        Self { flat: vec![OnceCell::new(); columns.len()], columns, rows }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The arguments as they came, so perhaps constants, dictionaries or masks.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn column(&self, index: usize) -> &Column {
        &self.columns[index]
    }

    /// The one flat row of an argument that is constant.
    pub fn constant(&self, index: usize) -> Option<&Column> {
        if let Column::Constant(value, _) = &self.columns[index] { Some(value) } else { None }
    }

    pub fn flat(&self, index: usize) -> &Column {
        self.flat[index].get_or_init(|| self.columns[index].flat().into_owned())
    }

    pub fn numbers<T: Native>(&self, index: usize) -> &[T] {
        self.flat(index).values()
    }

    pub fn strings(&self, index: usize) -> &Strings {
        self.flat(index).as_strings()
    }

    pub fn lists(&self, index: usize) -> &Lists {
        self.flat(index).as_lists()
    }

    /// The lists of an argument without spelling out a constant, and a mask for the row number that is then zero.
    pub fn stored_lists(&self, index: usize) -> (&Lists, usize) {
        self.constant(index).map_or_else(|| (self.lists(index), usize::MAX), |value| (value.as_lists(), 0))
    }

    /// The elements of the arguments from `first` on, which are arrays that must be equally long in each row.
    pub fn aligned_elements(&self, first: usize) -> Result<Vec<Column>> {
        let lists = (first..self.columns.len()).map(|index| self.lists(index));
        if lists.clone().any(|other| other.offsets != self.lists(first).offsets) {
            bail!(SizesOfArraysDontMatch, "the arrays differ in length");
        }
        Ok(lists.map(|lists| (*lists.values).clone()).collect())
    }

    pub fn tuples(&self, index: usize) -> &Tuples {
        self.flat(index).as_tuples()
    }

    pub fn truth(&self, index: usize) -> Mask {
        self.columns[index].truth()
    }
}
