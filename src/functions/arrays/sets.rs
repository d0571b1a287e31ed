//! Arrays as sets. The distinct elements of a whole chunk are numbered first, so the rest works on integers.

use std::ops::Range;

use base::{Result, bail};
use column::keys::KeyIndex;
use column::{Column, DataType, Mask, MaskBuilder, Primitive};
use expr::cast::{CastMode, cast};
use expr::{Args, Call, Expr, Function, Kernel, scalar};

use super::lambdas::keep;
use super::search::{nans, without_negative_zero};
use super::{element_types, gather, lookup_type, map_each, mapped, ranges, stored_elements};
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    ARRAY_DISTINCT, ARRAY_EXCEPT, ARRAY_COMPACT, ARRAY_UNIQ, ARRAY_JACCARD_INDEX;
    /// Tells whether the first array has every element of the second.
    /// Example: `hasAll([1, 2, 3], [3, 1])` gives `1`.
    "hasAll" => kernel(|call| test(call, |marks, held, wanted| {
        marks.add_all(held);
        wanted.iter().all(|&id| marks.count(id) > 0)
    }));
    /// Tells whether two arrays share an element.
    /// Example: `hasAny([1, 2], [2, 5])` gives `1`.
    "hasAny" => kernel(|call| test(call, |marks, held, wanted| {
        marks.add_all(wanted);
        held.iter().any(|&id| marks.count(id) > 0)
    }));
    /// Tells whether the second array is a run of neighbours in the first.
    /// Example: `hasSubstr([1, 2, 3], [1, 3])` gives `0`.
    "hasSubstr" => kernel(|call| test(call, |_, held, wanted| {
        wanted.is_empty() || held.windows(wanted.len()).any(|run| run == wanted)
    }));
    /// The distinct elements that all of the arrays have.
    /// Example: `arrayIntersect([1, 2, 3], [3, 2])` gives `[2,3]`.
    "arrayIntersect" => kernel(|call| combine(call, |holders, arrays| holders == arrays));
    /// The distinct elements that any of the arrays has.
    /// Example: `arrayUnion([1, 2], [2, 3])` gives `[1,2,3]`.
    "arrayUnion" => kernel(|call| combine(call, |_, _| true)).aliases("array_union");
    /// The distinct elements that some of the arrays have, but not all.
    /// Example: `arraySymmetricDifference([1, 2], [2, 3])` gives `[1,3]`.
    "arraySymmetricDifference" => kernel(|call| combine(call, |holders, arrays| holders < arrays));
    /// Tells for each element how often it has occurred so far. Several arrays count as one of tuples.
    /// Example: `arrayEnumerateUniq([5, 6, 5])` gives `[1,1,2]`.
    "arrayEnumerateUniq" => kernel(|call| enumerate(call, Marks::add));
    /// Numbers the distinct elements as they first occur. Several arrays count as one of tuples.
    /// Example: `arrayEnumerateDense([5, 6, 5])` gives `[1,2,1]`.
    "arrayEnumerateDense" => kernel(|call| enumerate(call, Marks::rank));
    /// Like `arrayEnumerateUniq` for nested arrays. The depth at which counting begins anew may stand before them, and
    /// after each the depth of its elements.
    /// Example: `arrayEnumerateUniqRanked(1, [[5, 6], [5]], 2)` gives `[[1,1],[2]]`.
    "arrayEnumerateUniqRanked" => kernel(|call| enumerate_nested(call, Marks::add));
    /// Like `arrayEnumerateDense`, with the arguments of `arrayEnumerateUniqRanked`.
    /// Example: `arrayEnumerateDenseRanked(2, [[5, 6], [6]], 2)` gives `[[1,2],[1]]`.
    "arrayEnumerateDenseRanked" => kernel(|call| enumerate_nested(call, Marks::rank));
};

/// A counter for each distinct element. Starting a new round resets them all in constant time.
struct Marks {
    /// The round in which each number was written, and the number.
    slots: Vec<(u32, u32)>,
    round: u32,
    distinct: u32,
}

impl Marks {
    fn new(ids: &[u32]) -> Self {
        Self { slots: vec![(0, 0); ids.iter().max().map_or(0, |&id| id as usize + 1)], round: 1, distinct: 0 }
    }

    fn clear(&mut self) {
        self.round += 1;
        self.distinct = 0;
    }

    fn count(&self, id: u32) -> u32 {
        let (round, number) = self.slots[id as usize];
        if round == self.round { number } else { 0 }
    }

    /// Counts one more occurrence, and gives the count.
    fn add(&mut self, id: u32) -> u32 {
        let count = self.count(id) + 1;
        self.slots[id as usize] = (self.round, count);
        count
    }

    fn add_all(&mut self, ids: &[u32]) {
        ids.iter().for_each(|&id| self.slots[id as usize] = (self.round, 1));
    }

    /// Gives an element the next number if it has none.
    fn rank(&mut self, id: u32) -> u32 {
        if self.count(id) == 0 {
            self.distinct += 1;
            self.slots[id as usize] = (self.round, self.distinct);
        }
        self.count(id)
    }
}

/// The elements of all arguments end to end, with a number for each that equal elements share.
pub(super) struct Numbered<'a> {
    args: &'a Args,
    elements: Column,
    ids: Vec<u32>,
    starts: Vec<usize>,
}

impl<'a> Numbered<'a> {
    /// The first `count` arguments are arrays of `element`.
    pub fn new(args: &'a Args, count: usize, element: &DataType) -> Self {
        let parts = (0..count).map(|index| stored_elements(args, index));
        let starts = parts.clone().scan(0, |next, part| Some(std::mem::replace(next, *next + part.len()))).collect();
        let elements = Column::concat(parts).into_flat();
        let ids = KeyIndex::new(std::slice::from_ref(element)).insert(std::slice::from_ref(&elements), elements.len());
        Self { args, elements, ids, starts }
    }

    /// For comparing two arrays of which one is constant. Only its elements are told apart, and all others share a number.
    fn by_constant(args: &'a Args, element: &DataType) -> Option<Self> {
        let constant = (0..2).find(|&index| args.constant(index).is_some())?;
        if element.holds(&DataType::is_float) {
            return None;
        }
        let parts = [0, 1].map(|index| stored_elements(args, index));
        let mut index = KeyIndex::new(std::slice::from_ref(element));
        index.insert(std::slice::from_ref(parts[constant]), parts[constant].len());
        let mut ids = parts.map(|part| index.find(std::slice::from_ref(part), part.len())).concat();
        ids.iter_mut().for_each(|id| *id = (*id).min(index.len() as u32));
        Some(Self { args, elements: parts[constant].clone(), ids, starts: vec![0, parts[0].len()] })
    }

    /// Numbers the elements anew so that floats compare as under `=`: both zeros are one, and no NaN equals another.
    fn by_equality(mut self, element: &DataType) -> Self {
        if element.holds(&DataType::is_float) {
            let mut index = KeyIndex::new(std::slice::from_ref(element));
            self.ids = index.insert(&[without_negative_zero(&self.elements)], self.elements.len());
            for (position, id) in nans(&self.elements).iter().flat_map(Mask::ones).zip(index.len() as u32..) {
                self.ids[position] = id;
            }
        }
        self
    }

    fn range(&self, index: usize, row: usize) -> Range<usize> {
        let own = ranges(self.args, index)(row);
        self.starts[index] + own.start..self.starts[index] + own.end
    }

    pub fn ids(&self, index: usize, row: usize) -> &[u32] {
        &self.ids[self.range(index, row)]
    }
}

fn test(call: &Call, test: fn(&mut Marks, &[u32], &[u32]) -> bool) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let element = lookup_type(&element_types(call)?)?;
    let casts = vec![DataType::array(element.clone()); 2];
    let kernel = Kernel::new(DataType::UINT8, move |args| {
        let numbered = Numbered::by_constant(args, &element)
            .unwrap_or_else(|| Numbered::new(args, 2, &element).by_equality(&element));
        let mut marks = Marks::new(&numbered.ids);
        let holds = |row| {
            marks.clear();
            test(&mut marks, numbered.ids(0, row), numbered.ids(1, row))
        };
        Ok(Mask::from_fn(args.rows(), holds).into())
    });
    Ok(kernel.casting(casts).can_fail(false))
}

/// Keeps each distinct element that `is_kept` wants, given how many of how many arrays hold it.
fn combine(call: &Call, is_kept: fn(u32, u32) -> bool) -> Result<Kernel> {
    call.expect_count(1..)?;
    let types = element_types(call)?;
    let count = call.count();
    let element = lookup_type(&types)?;
    // What all arrays hold fits into the narrowest of their types.
    let narrowest = types.iter().min_by_key(|given| given.value_type().primitive().map_or(32, Primitive::bytes));
    let is_whole = element.value_type().with_128_bits().as_ref().unwrap_or(element.value_type()).is_integer();
    let shares_all = !is_kept(1, 2) && is_whole && !types.iter().any(DataType::is_nothing);
    let result = match narrowest {
        Some(narrowest) if shares_all => nullable_where_all_are(narrowest, &Vec::from_iter(&types)),
        Some(_) if !is_kept(1, 2) => nullable_where_all_are(&element, &Vec::from_iter(&types)),
        _ => element.clone(),
    };
    let (from, to) = (DataType::array(element.clone()), DataType::array(result));
    let casts = vec![from.clone(); count];
    let kernel = Kernel::new(to.clone(), move |args| {
        let numbered = Numbered::new(args, count, &element);
        let mut holders = Marks::new(&numbered.ids);
        let mut seen = Marks::new(&numbered.ids);
        let mut firsts = Vec::new();
        // By how many arrays hold an element.
        let is_kept = Vec::from_iter((0..=count).map(|holders| is_kept(holders as u32, count as u32)));
        let kept = gather(&numbered.elements, args.rows(), &mut |row, picked| {
            holders.clear();
            for index in 0..count {
                seen.clear();
                for position in numbered.range(index, row) {
                    let id = numbered.ids[position];
                    if seen.add(id) == 1 && holders.add(id) == 1 {
                        firsts.push((position as u32, id));
                    }
                }
            }
            let kept = firsts.drain(..).filter(|&(_, id)| is_kept[holders.count(id) as usize]);
            picked.extend(kept.map(|(position, _)| position));
            Ok(())
        })?;
        cast(&kept, &from, &to, CastMode::Plain)
    });
    Ok(kernel.casting(casts))
}

/// The common type of several, with `Nullable` only in the places where each of them has it.
fn nullable_where_all_are(common: &DataType, types: &[&DataType]) -> DataType {
    let inside = |part: &DataType, pick: &dyn Fn(&DataType) -> Option<&DataType>| {
        nullable_where_all_are(part, &Vec::from_iter(types.iter().filter_map(|given| pick(given.value_type()))))
    };
    let value = match common.value_type() {
        DataType::Array(element) => DataType::array(inside(element, &DataType::element)),
        DataType::Tuple(tuple) => tuple.with_types(
            tuple.types.iter().enumerate().map(|(index, field)| inside(field, &|given| given.fields().get(index))),
        ),
        other => other.clone(),
    };
    if common.is_nullable() && types.iter().all(|given| given.is_nullable()) { value.nullable() } else { value }
}

/// The distinct elements that are not NULL, as they first occur.
/// Example: `arrayDistinct([2, 1, NULL, 2])` gives `[2,1]`.
#[scalar]
fn array_distinct(call: &Call) -> Result<Expr> {
    call.expect_count(1..=1)?;
    let present = DataType::array(call.expect_array(0)?.value_type().clone());
    let array = call.argument(0)?;
    let array = match call.expect_array(0)?.is_nullable() {
        true => without_null_elements(call, array)?.cast(&present)?,
        false => array,
    };
    call.invoke("arrayUnion", [array])
}

/// Drops the elements that are NULL, and keeps the type.
pub fn without_null_elements(call: &Call, array: Expr) -> Result<Expr> {
    keep(array.clone(), map_each(call, &[array], &|element| call.invoke("isNotNull", element))?)
}

/// The elements of the first array that the second lacks, with their repeats.
/// Example: `arrayExcept([1, 2, 1, 3], [3])` gives `[1,2,1]`.
#[scalar]
fn array_except(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let element = lookup_type(&element_types(call)?)?;
    let casts = vec![DataType::array(element.clone()); 2];
    let kernel = Kernel::new(DataType::array(DataType::UINT8), move |args| {
        let numbered = Numbered::new(args, 2, &element);
        let mut marks = Marks::new(&numbered.ids);
        let mut is_kept = MaskBuilder::default();
        for row in 0..args.rows() {
            marks.clear();
            marks.add_all(numbered.ids(1, row));
            numbered.ids(0, row).iter().for_each(|&id| is_kept.push(marks.count(id) == 0));
        }
        Ok(args.lists(0).with_values(is_kept.finish().into()))
    });
    keep(call.argument(0)?, call.bind(kernel.casting(casts).can_fail(false))?)
}

/// Drops each element that equals the one before it.
/// Example: `arrayCompact([1, 1, 2, 1])` gives `[1,2,1]`.
#[scalar]
fn array_compact(call: &Call) -> Result<Expr> {
    let kernel = Kernel::new(DataType::array(DataType::UINT8), |args| {
        let lists = args.lists(0);
        let changes = column::kernels::equal_runs(&[(*lists.values).clone()], lists.values.len());
        let firsts = Mask::from_positions(changes.len(), lists.ranges().filter_map(|mut range| range.next()));
        Ok(lists.with_values(changes.or(&firsts).into()))
    });
    let keys = mapped(call, 0)?;
    keep(call.argument(0)?, kernel.can_fail(false).call(call.name(), vec![keys]))
}

/// The number of distinct elements. Several arrays count as one of tuples.
/// Example: `arrayUniq([1, 1, 2])` gives `2`.
#[scalar]
fn array_uniq(call: &Call) -> Result<Expr> {
    call.invoke("arrayMax", [call.forward("arrayEnumerateDense")?])
}

/// The share of the distinct elements of two arrays that both have.
/// Example: `arrayJaccardIndex([1, 2], [2, 3, 4])` gives `0.25`.
#[scalar]
fn array_jaccard_index(call: &Call) -> Result<Expr> {
    call.expect_count(2..=2)?;
    let size = |name| call.invoke("length", [call.forward(name)?]);
    call.invoke("divide", [size("arrayIntersect")?, size("arrayUnion")?])
}

/// What `number` says of each element, with the marks cleared at each of `offsets`.
fn numbers(ids: &[u32], offsets: &[u32], number: fn(&mut Marks, u32) -> u32) -> Column {
    let mut marks = Marks::new(ids);
    let mut numbers = Vec::with_capacity(ids.len());
    for ends in offsets.windows(2) {
        marks.clear();
        numbers.extend(ids[ends[0] as usize..ends[1] as usize].iter().map(|&id| number(&mut marks, id)));
    }
    numbers.into()
}

fn enumerate(call: &Call, number: fn(&mut Marks, u32) -> u32) -> Result<Kernel> {
    call.expect_count(1..)?;
    let types = element_types(call)?;
    Ok(Kernel::new(DataType::array(DataType::UINT32), move |args| {
        let ids = KeyIndex::new(&types).insert(&args.aligned_elements(0)?, args.lists(0).values.len());
        Ok(args.lists(0).with_values(numbers(&ids, &args.lists(0).offsets, number)))
    }))
}

/// The position of each array among the arguments from `first` on, with the depth and the type of its elements.
fn ranked_arrays(call: &Call, first: usize) -> Result<Vec<(usize, usize, DataType)>> {
    let mut arrays = Vec::new();
    let mut index = first;
    while arrays.is_empty() || index < call.count() {
        call.expect_array(index)?;
        let levels = Vec::from_iter(std::iter::successors(Some(&call.types()[index]), |level| level.element()));
        let has_depth = call.types().get(index + 1).is_some_and(DataType::is_integer);
        let depth = if has_depth { call.constant_integer(index + 1)? } else { levels.len() as i128 - 1 };
        if !(1..levels.len() as i128).contains(&depth) {
            bail!(BadArguments, "a depth of {} must lie within its array", call.name());
        }
        arrays.push((index, depth as usize, levels[depth as usize].clone()));
        index += 1 + usize::from(has_depth);
    }
    Ok(arrays)
}

fn enumerate_nested(call: &Call, number: fn(&mut Marks, u32) -> u32) -> Result<Kernel> {
    let has_restart = call.data_type(0)?.is_integer();
    let arrays = ranked_arrays(call, has_restart.into())?;
    let (deepest, depth) =
        arrays.iter().fold((0, 0), |most, array| if array.1 > most.1 { (array.0, array.1) } else { most });
    let restart_depth = if has_restart { call.constant_integer(0)? } else { 1 };
    if !(1..=depth as i128).contains(&restart_depth) {
        bail!(BadArguments, "the first depth of {} must lie between 1 and that of the elements", call.name());
    }
    let types = Vec::from_iter(arrays.iter().map(|array| array.2.clone()));
    let result = (0..depth).fold(DataType::UINT32, |inner, _| DataType::array(inner));
    let can_fail = arrays.len() > 1;
    let kernel = Kernel::new(result, move |args| {
        let levels_of = |index: usize, depth: usize| {
            let mut levels = vec![args.lists(index)];
            (1..depth).for_each(|level| levels.push(levels[level - 1].values.as_lists()));
            levels
        };
        let levels = levels_of(deepest, depth);
        let mut keys = Vec::new();
        for &(index, own_depth, _) in &arrays {
            let own = levels_of(index, own_depth);
            if own.iter().zip(&levels).any(|(own, deepest)| own.offsets[..] != deepest.offsets[..]) {
                bail!(SizesOfArraysDontMatch, "the arrays that are enumerated together differ in length");
            }
            // An element of a shallower array stands beside all the deeper ones below it.
            keys.push(levels[own_depth..].iter().fold((*own[own_depth - 1].values).clone(), |elements, level| {
                let owners = level.offsets.windows(2).zip(0..);
                elements.take(&Vec::from_iter(owners.flat_map(|(ends, owner)| (ends[0]..ends[1]).map(move |_| owner))))
            }));
        }
        let ids = KeyIndex::new(&types).insert(&keys, levels[depth - 1].values.len());
        let descend = |&offset: &u32| {
            levels[restart_depth as usize..].iter().fold(offset, |at, level| level.offsets[at as usize])
        };
        let offsets = Vec::from_iter(levels[restart_depth as usize - 1].offsets.iter().map(descend));
        Ok(levels.iter().rev().fold(numbers(&ids, &offsets, number), |inner, level| level.with_values(inner)))
    });
    Ok(kernel.can_fail(can_fail))
}
