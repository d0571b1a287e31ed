//! Choosing the columns of a table, and their widths, so that it fits.

/// A border and a space on each side.
const FRAME: usize = 3;

/// What a column would like, and the least that it can do with.
#[derive(Clone, Copy)]
pub struct Need {
    pub least: usize,
    pub most: usize,
}

/// The width of each column, or `None` for those in the middle that there is no room for.
pub fn widths(needs: &[Need], total: usize) -> Vec<Option<usize>> {
    let mut room = total.saturating_sub(1);
    let mut is_shown = vec![true; needs.len()];
    if needs.len() > 1 && needs.iter().map(|need| need.least + FRAME).sum::<usize>() > room {
        // A column of `…` takes their place.
        room = room.saturating_sub(1 + FRAME);
        is_shown.fill(false);
        let (mut hidden, mut used) = (0..needs.len(), 0);
        let mut show = |index: usize| {
            is_shown[index] = index == 0 || used + needs[index].least + FRAME <= room;
            used += if is_shown[index] { needs[index].least + FRAME } else { 0 };
            usize::from(is_shown[index])
        };
        // From the two ends in turn, until neither has a column that fits.
        loop {
            let before = hidden.clone();
            hidden.start += show(hidden.start);
            hidden.end -= if hidden.is_empty() { 0 } else { show(hidden.end - 1) };
            if hidden == before || hidden.is_empty() {
                break;
            }
        }
    }
    // The widest columns give way first.
    let width = |need: &Need, cap: usize| need.most.min(cap).max(need.least).min(room.saturating_sub(FRAME).max(1));
    let shown = || needs.iter().zip(&is_shown).filter(|(_, is_shown)| **is_shown).map(|(need, _)| need);
    let fits = |cap: &usize| shown().map(|need| width(need, *cap) + FRAME).sum::<usize>() <= room;
    let cap = (0..=shown().map(|need| need.most).max().unwrap_or(0)).rev().find(fits).unwrap_or(0);
    needs.iter().zip(&is_shown).map(|(need, is_shown)| is_shown.then(|| width(need, cap))).collect()
}

/// All columns, in runs that each fit. With `repeats_first`, every run begins with the first column, as its label.
pub fn pages(needs: &[Need], total: usize, repeats_first: bool) -> Vec<Vec<usize>> {
    let label = Vec::from_iter(repeats_first.then_some(0));
    let mut pages = vec![label.clone()];
    for column in label.len()..needs.len() {
        let fits = |page: &[usize]| {
            page.iter().chain([&column]).map(|&index| needs[index].least + FRAME).sum::<usize>() < total
        };
        match pages.last_mut() {
            Some(page) if *page == label || fits(page) => page.push(column),
            _ => pages.push([&label[..], &[column]].concat()),
        }
    }
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_text_before_it_leaves_columns_out() {
        let (number, text) = (Need { least: 6, most: 6 }, Need { least: 10, most: 50 });
        assert_eq!(widths(&[number, text], 80), [Some(6), Some(50)]);
        assert_eq!(widths(&[number, text], 40), [Some(6), Some(27)]);
        assert_eq!(widths(&[number, text, text, number], 30), [Some(6), None, None, Some(6)]);
        assert_eq!(widths(&[text], 10), [Some(6)]);
        assert_eq!(pages(&[text, number, number, number], 32, true), [vec![0, 1, 2], vec![0, 3]]);
    }
}
