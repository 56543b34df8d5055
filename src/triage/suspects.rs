//! Ranks the solver's functions by comparing the coverage of the failing and passing candidates of a reduction.
//!
//! The score is Ochiai's, from spectrum-based fault localisation. One fault is behind all the failing runs, so only
//! the edges that all of them take are counted.

use super::finding::Suspect;
use crate::base::Frame;

const SHOWN: usize = 10;
/// Finding an edge's function is slow, and edges further down are no lead.
const EDGES_LOOKED_UP: usize = 400;

#[derive(Default)]
pub struct Spectrum {
    /// The edges of every failing run, in order, each with the number of passing runs that took it.
    common: Vec<(u32, u32)>,
    failing: u32,
    passing: u32,
}

impl Spectrum {
    pub fn failed(&mut self, edges: &[u32]) {
        if edges.is_empty() {
            return;
        }
        let mut edges = edges.to_vec();
        edges.sort_unstable();
        if self.failing == 0 {
            self.common = edges.iter().map(|&edge| (edge, 0)).collect();
        }
        self.common
            .retain(|(edge, _)| edges.binary_search(edge).is_ok());
        self.failing += 1;
    }

    pub fn passed(&mut self, edges: &[u32]) {
        self.passing += u32::from(self.failing > 0 && !edges.is_empty());
        for edge in edges {
            if let Ok(at) = self.common.binary_search_by_key(edge, |(edge, _)| *edge) {
                self.common[at].1 += 1;
            }
        }
    }

    /// The likeliest functions first, each at its most telling line. `frames` gives an edge's, innermost first.
    pub fn suspects(&self, frames: impl Fn(u32) -> Vec<Frame>) -> Vec<Suspect> {
        let mut telling = Vec::from_iter(
            self.common
                .iter()
                .filter(|(_, passing)| *passing < self.passing),
        );
        telling.sort_by_key(|(_, passing)| *passing);
        let mut suspects: Vec<(Suspect, usize)> = Vec::new();
        for &&(edge, passing) in telling.iter().take(EDGES_LOOKED_UP) {
            let Some(place) = owner(frames(edge)) else {
                continue;
            };
            let score = (f64::from(self.failing) / f64::from(self.failing + passing)).sqrt();
            match suspects
                .iter_mut()
                .find(|(suspect, _)| suspect.place.function == place.function)
            {
                Some((suspect, edges)) => *edges += usize::from(suspect.score == score),
                None => suspects.push((Suspect { place, score }, 1)),
            }
        }
        suspects.sort_by(|(a, a_edges), (b, b_edges)| {
            b.score.total_cmp(&a.score).then(b_edges.cmp(a_edges))
        });
        suspects
            .into_iter()
            .take(SHOWN)
            .map(|(suspect, _)| suspect)
            .collect()
    }
}

/// What is inlined from a header is mostly an accessor, whose caller is the better lead.
fn owner(mut frames: Vec<Frame>) -> Option<Frame> {
    let in_header = |frame: &Frame| frame.file.ends_with(".h") || frame.file.ends_with(".hpp");
    frames.truncate(
        frames
            .iter()
            .position(|frame| !in_header(frame))
            .map_or(usize::MAX, |at| at + 1),
    );
    frames.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_failing_runs_share_comes_first() {
        let mut spectrum = Spectrum::default();
        spectrum.failed(&[1, 2, 3, 4]);
        spectrum.passed(&[1, 2]);
        spectrum.failed(&[3, 2, 1]);
        spectrum.passed(&[1, 4]);
        let suspects = spectrum.suspects(|edge| {
            vec![Frame {
                function: format!("f{edge}"),
                ..Frame::default()
            }]
        });
        assert_eq!(
            Vec::from_iter(suspects.iter().map(|suspect| &suspect.place.function)),
            ["f3", "f2"]
        );
        assert_eq!(suspects[0].score, 1.0);
    }
}
