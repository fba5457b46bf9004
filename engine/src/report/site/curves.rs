//! What the two plots show: the causes found, and the analyzer's code reached, over time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::time::UNIX_EPOCH;

use super::plot::{Plot, Series};
use super::{Page, build_name, counted, grouped};
use crate::store::Status;

/// For each build, how many distinct bugs were known. It goes by the clock, since merged findings have no campaign.
pub fn causes(pages: &[Page], campaigns: &[Status]) -> Option<Plot> {
    let mut finds: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for Page { row, entry, .. } in pages.iter().filter(|page| page.row.is_bug) {
        if let Some(time) = entry.first_found.and_then(|time| time.duration_since(UNIX_EPOCH).ok()) {
            finds.entry(&row.build).or_default().push(time.as_secs_f64());
        }
    }
    let mut finds = Vec::from_iter(finds);
    finds.sort_by_key(|(_, times)| Reverse(times.len()));
    let series = finds.into_iter().map(|(build, mut times)| {
        times.sort_by(f64::total_cmp);
        let own = campaigns.iter().filter(|status| build_name(&status.analyzer, &status.version) == build);
        let start = own.clone().map(|status| status.started_at).fold(times[0], f64::min);
        let end = own.map(|status| status.heartbeat_at).fold(times[times.len() - 1], f64::max);
        let mut points = vec![(0.0, 0.0)];
        for (time, before) in times.iter().zip(0..) {
            points.extend([(time - start, f64::from(before)), (time - start, f64::from(before + 1))]);
        }
        points.push((end - start, times.len() as f64));
        Series { name: build.to_owned(), outcome: counted(times.len(), "bug"), points }
    });
    Plot::of(series.collect(), "time since each was first tested, with the pauses between runs", "")
}

/// For each campaign, the share of the analyzer's blocks that it had reached.
pub fn coverage(campaigns: &[Status]) -> Option<Plot> {
    let mut measured: Vec<&Status> = campaigns.iter().filter(|status| status.blocks_total > 0).collect();
    measured.sort_by_key(|status| Reverse(status.blocks_seen));
    // Each build's best campaign comes first, so that one job array does not crowd out the other analyzers.
    let (mut counts, mut placed) = (HashMap::new(), Vec::new());
    for status in measured {
        let count = counts.entry((&status.analyzer, &status.version)).or_insert(0);
        *count += 1;
        placed.push((*count, status));
    }
    placed.sort_by_key(|(place, _)| *place);
    let series = placed.into_iter().map(|(_, status)| {
        let percent = |blocks: u64| 100.0 * blocks as f64 / status.blocks_total as f64;
        let curve = status.blocks_curve.iter().map(|&[seconds, blocks]| (seconds as f64, percent(blocks)));
        Series {
            name: status.name.clone(),
            outcome: format!("{:.0}% of {} blocks", percent(status.blocks_seen), grouped(status.blocks_total)),
            points: curve.chain([(status.elapsed_s(), percent(status.blocks_seen))]).collect(),
        }
    });
    Plot::of(series.collect(), "time that each campaign has run", "%")
}
