//! The tags that name a series. A statement gives each distinct set of them a number, its *group*, by which rows are
//! cheap to group and join. The number means nothing to another statement.

use base::tag_groups::{Numbering, TagGroups};
use base::{Result, bail, error, watch};
use column::binary::write_value;
use column::{Column, DataType, Mask, Strings};
use expr::function::limits::check_size;
use expr::{Args, Call, Expr, Function, Kernel};

use super::tag_set::{PairsBuilder, each_written, pack, pairs_type, unpack, value_of, with_tag, written_tags};
use crate::table::table;
use crate::text::matcher::compile;

pub const FUNCTIONS: &[Function] = table! {
    /// The group of some tags: an array of pairs, and then any further names and values. Empty values are left out.
    /// Example: `timeSeriesTagsToGroup([('job', 'api')], 'zone', 'eu')` gives `1`.
    "timeSeriesTagsToGroup" => rewrite(tags_to_group).takes_nulls();
    /// The map of the tags that `timeSeriesTagsToGroup` takes, in the order of their names.
    /// Example: `timeSeriesTagsToMap([('b', '1')], 'a', '2', 'c', '')` gives `{'a':'2','b':'1'}`.
    "timeSeriesTagsToMap" => rewrite(tags_to_map).takes_nulls();
    /// The tags of a group, in the order of their names.
    /// Example: `timeSeriesGroupToTags(timeSeriesTagsToGroup([('b', '1')], 'a', '2'))` gives `[('a','2'),('b','1')]`.
    "timeSeriesGroupToTags" => kernel(group_to_tags).aliases("timeSeriesTagsGroupToTags");
    /// A hash of the tags of a group, which is the same in every statement.
    /// Example: `timeSeriesGroupToSamplingKey(timeSeriesTagsToGroup([('a', 'b')]))` gives `3606245751824541462`.
    "timeSeriesGroupToSamplingKey" => kernel(sampling_key);
    /// Notes that the series with an identifier has the tags that follow, and gives the identifier.
    /// Example: `timeSeriesStoreTags(7, [('job', 'api')])` gives `7`.
    "timeSeriesStoreTags" => rewrite(store_tags).takes_nulls();
    /// The group of the tags that `timeSeriesStoreTags` has noted for an identifier.
    /// Example: `timeSeriesIdToGroup(timeSeriesStoreTags(7, [('job', 'api')]))` gives `1`.
    "timeSeriesIdToGroup" => kernel(id_to_group).aliases("timeSeriesIdToTagsGroup");
    /// The tags that `timeSeriesStoreTags` has noted for an identifier.
    /// Example: `timeSeriesIdToTags(timeSeriesStoreTags(7, [('job', 'api')]))` gives `[('job','api')]`.
    "timeSeriesIdToTags" => rewrite(|call| call.invoke("timeSeriesGroupToTags", [call.forward("timeSeriesIdToGroup")?]));
    /// The value of a tag in a group, or NULL.
    /// Example: `timeSeriesExtractTag(timeSeriesTagsToGroup([('job', 'api')]), 'job')` gives `api`.
    "timeSeriesExtractTag" => kernel(extract_tag);
    /// A group without one tag.
    /// Example: `timeSeriesRemoveTag(timeSeriesTagsToGroup([('job', 'api')]), 'job')` gives `0`.
    "timeSeriesRemoveTag" => kernel(|call| filter(call, vec![name(call, 1)?], false));
    /// A group without the tags in an array.
    /// Example: `timeSeriesRemoveTags(timeSeriesTagsToGroup([('job', 'api')]), ['job', 'zone'])` gives `0`.
    "timeSeriesRemoveTags" => kernel(|call| filter(call, names(call, 1)?, false));
    /// A group with only the tags in an array.
    /// Example: `timeSeriesRemoveAllTagsExcept(timeSeriesTagsToGroup([('job', 'api')]), ['zone'])` gives `0`.
    "timeSeriesRemoveAllTagsExcept" => kernel(|call| filter(call, names(call, 1)?, true));
    /// The first group, with one tag as the second group has it.
    /// Example: `timeSeriesCopyTag(toUInt64(0), timeSeriesTagsToGroup([('job', 'api')]), 'job')` gives `1`.
    "timeSeriesCopyTag" => kernel(|call| copy(call, vec![name(call, 2)?]));
    /// Like `timeSeriesCopyTag`, for an array of tags.
    /// Example: `timeSeriesCopyTags(toUInt64(0), timeSeriesTagsToGroup([('job', 'api')]), ['job'])` gives `1`.
    "timeSeriesCopyTags" => kernel(|call| copy(call, names(call, 2)?));
    /// PromQL's `label_join`: a group with a tag set to a separator's join of the tags in an array.
    /// Example: `timeSeriesGroupToTags(timeSeriesJoinTags(toUInt64(0), 'both', '-', ['a', 'b']))` gives `[('both','-')]`.
    "timeSeriesJoinTags" => kernel(join);
    /// PromQL's `label_replace`: a group with a tag set to a template, if another tag matches a regular expression.
    /// Example: `timeSeriesExtractTag(timeSeriesReplaceTag(timeSeriesTagsToGroup([('at', 'h:80')]), 'host', '$1', 'at', '(.*):.*'), 'host')` gives `h`.
    "timeSeriesReplaceTag" => kernel(replace);
    /// Fails if a condition is true, and names the tags of a group as those of several series. Otherwise gives 0.
    /// Example: `timeSeriesThrowDuplicateSeriesIf(0, toUInt64(0))` gives `0`.
    "timeSeriesThrowDuplicateSeriesIf" => kernel(throw_duplicate);
};

/// A kernel that works with the groups of the statement that runs it.
fn with_groups(
    result: DataType,
    body: impl Fn(&Args, &mut Numbering) -> Result<Column> + Send + Sync + 'static,
) -> Kernel {
    Kernel::new(result, move |args| TagGroups::current().with(|numbering| body(args, numbering)))
}

/// Checks the number of arguments, and that the first are groups.
fn expect_groups(call: &Call, groups: usize, arguments: usize) -> Result<()> {
    call.expect_count(arguments..=arguments)?;
    call.expect_each(..groups, "a UInt64", |given| *given == DataType::UINT64)
}

fn name(call: &Call, index: usize) -> Result<Vec<u8>> {
    call.constant_text(index).map(String::into_bytes)
}

fn names(call: &Call, index: usize) -> Result<Vec<Vec<u8>>> {
    let is_names = |given: &DataType| matches!(given, DataType::Array(name) if name.is_string() || name.is_nothing());
    call.expect(index, "an array of strings", is_names)?;
    Ok(call
        .expect_constant(index)?
        .value
        .elements()
        .iter()
        .filter_map(|name| Some(name.as_bytes()?.to_vec()))
        .collect())
}

fn tags_to_group(call: &Call) -> Result<Expr> {
    let kernel = with_groups(DataType::UINT64, |args, numbering| {
        let mut groups = Vec::with_capacity(args.rows());
        each_written(args, 0, |_, tags| {
            groups.push(numbering.group_of(tags));
            Ok(())
        })?;
        Ok(groups.into())
    });
    kernel.bind(call.name(), written_tags(call, 0)?)
}

fn tags_to_map(call: &Call) -> Result<Expr> {
    let kernel = Kernel::new(DataType::map(DataType::String, DataType::String), |args| {
        let mut maps = PairsBuilder::default();
        each_written(args, 0, |_, tags| maps.push(tags))?;
        Ok(maps.finish())
    });
    kernel.bind(call.name(), written_tags(call, 0)?)
}

fn group_to_tags(call: &Call) -> Result<Kernel> {
    expect_groups(call, 1, 1)?;
    Ok(with_groups(pairs_type(), |args, numbering| {
        let mut arrays = PairsBuilder::default();
        args.numbers(0).iter().try_for_each(|&group| arrays.push(numbering.tags_of(group)?))?;
        Ok(arrays.finish())
    }))
}

fn sampling_key(call: &Call) -> Result<Kernel> {
    expect_groups(call, 1, 1)?;
    Ok(with_groups(DataType::UINT64, |args, numbering| {
        let key = |&group| {
            let texts = unpack(numbering.tags_of(group)?).flat_map(|(name, value)| [name, value]);
            Ok(texts.fold(0, |seed, text| naive_cityhash::cityhash64_with_seed(text, seed)))
        };
        Ok(args.numbers(0).iter().map(key).collect::<Result<Vec<_>>>()?.into())
    }))
}

fn store_tags(call: &Call) -> Result<Expr> {
    let arguments = [vec![call.argument(0)?], written_tags(call, 1)?].concat();
    let kernel = with_groups(call.types()[0].clone(), |args, numbering| {
        let (ids, valid) = (args.flat(0).without_nulls(), args.flat(0).validity());
        let mut id = Vec::new();
        each_written(args, 1, |row, tags| {
            if valid.as_ref().is_some_and(|valid| !valid.get(row)) {
                return Ok(());
            }
            id.clear();
            write_value(&ids, row, &mut id);
            let group = numbering.group_of(tags);
            match numbering.series.get(&id) {
                Some(&known) if known != group => bail!(BadArguments, "one identifier is given two sets of tags"),
                Some(_) => {}
                None => _ = numbering.series.insert(id.clone(), group),
            }
            Ok(())
        })?;
        Ok(args.column(0).clone())
    });
    kernel.taking_nulls().bind(call.name(), arguments)
}

fn id_to_group(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    Ok(with_groups(DataType::UINT64, |args, numbering| {
        let mut id = Vec::new();
        let group = |row| {
            id.clear();
            write_value(args.flat(0), row, &mut id);
            let unknown = || error!(BadArguments, "timeSeriesStoreTags has noted no tags for an identifier");
            numbering.series.get(&id).copied().ok_or_else(unknown)
        };
        Ok((0..args.rows()).map(group).collect::<Result<Vec<_>>>()?.into())
    }))
}

fn extract_tag(call: &Call) -> Result<Kernel> {
    expect_groups(call, 1, 2)?;
    let name = name(call, 1)?;
    Ok(with_groups(DataType::String.nullable(), move |args, numbering| {
        let groups = args.numbers(0);
        let values = Strings::try_write(args.rows(), |row, out| {
            out.extend_from_slice(value_of(numbering.tags_of(groups[row])?, &name));
            check_size(out.len())
        })?;
        let valid = Mask::from_iter(values.lengths().map(|length| length > 0));
        Ok(Column::nullable(values.into(), valid))
    }))
}

/// A kernel that makes new groups from those in its first `GROUPS` arguments. `change` packs the new tags into its second
/// parameter, and has the third for scratch space.
fn changing<const GROUPS: usize>(
    change: impl Fn([&[u8]; GROUPS], &mut Vec<u8>, &mut Vec<u8>) -> Result<()> + Send + Sync + 'static,
) -> Kernel {
    with_groups(DataType::UINT64, move |args, numbering| {
        let (mut changed, mut scratch) = (Vec::new(), Vec::new());
        let group = |row: usize| {
            let mut given = [&[][..]; GROUPS];
            for (index, tags) in given.iter_mut().enumerate() {
                *tags = numbering.tags_of(args.numbers(index)[row])?;
            }
            scratch.clear();
            change(given, &mut changed, &mut scratch)?;
            watch::check()?;
            Ok(numbering.group_of(&changed))
        };
        Ok((0..args.rows()).map(group).collect::<Result<Vec<_>>>()?.into())
    })
}

fn filter(call: &Call, mut names: Vec<Vec<u8>>, keeps_named: bool) -> Result<Kernel> {
    expect_groups(call, 1, 2)?;
    names.sort_unstable();
    Ok(changing(move |[tags], changed, _| {
        pack(
            unpack(tags).filter(|tag| names.binary_search_by(|name| name[..].cmp(tag.0)).is_ok() == keeps_named),
            changed,
        );
        Ok(())
    }))
}

fn copy(call: &Call, names: Vec<Vec<u8>>) -> Result<Kernel> {
    expect_groups(call, 2, 3)?;
    Ok(changing(move |[target, source], changed, earlier| {
        pack(unpack(target), changed);
        for name in &names {
            std::mem::swap(changed, earlier);
            pack(with_tag(earlier, (name, value_of(source, name))), changed);
            watch::check_time()?;
        }
        Ok(())
    }))
}

fn join(call: &Call) -> Result<Kernel> {
    expect_groups(call, 1, 4)?;
    let (target, separator, sources) = (name(call, 1)?, name(call, 2)?, names(call, 3)?);
    Ok(changing(move |[tags], changed, joined| {
        for (index, source) in sources.iter().enumerate() {
            joined.extend_from_slice(if index > 0 { &separator } else { &[] });
            joined.extend_from_slice(value_of(tags, source));
            check_size(joined.len())?;
        }
        pack(with_tag(tags, (&target, joined)), changed);
        Ok(())
    }))
}

fn replace(call: &Call) -> Result<Kernel> {
    expect_groups(call, 1, 5)?;
    let (target, template, source) = (name(call, 1)?, name(call, 2)?, name(call, 3)?);
    let whole = compile(format!("^(?:{})$", call.constant_text(4)?).as_bytes())?;
    let references = template.iter().filter(|&&byte| byte == b'$').count();
    Ok(changing(move |[tags], changed, replaced| {
        let value = value_of(tags, &source);
        check_size(references.saturating_mul(value.len()))?;
        match whole.captures(value) {
            Some(captures) => {
                captures.expand(&template, replaced);
                pack(with_tag(tags, (&target, replaced)), changed);
            }
            None => pack(unpack(tags), changed),
        }
        Ok(())
    }))
}

fn throw_duplicate(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    call.argument(0)?.expect_condition()?;
    call.expect(1, "a UInt64", |given| *given == DataType::UINT64)?;
    Ok(with_groups(DataType::UINT8, |args, numbering| {
        let holds = args.truth(0);
        let Some(row) = holds.ones().next() else { return Ok(holds.into()) };
        let spell = |(name, value): (&[u8], &[u8])| format!("{}=\"{}\"", name.escape_ascii(), value.escape_ascii());
        let tags = Vec::from_iter(unpack(numbering.tags_of(args.numbers(1)[row])?).map(spell)).join(", ");
        bail!(CannotExecutePromqlQuery, "several series in one result have the tags {{{tags:.500}}}")
    }))
}
