//! Ranks the solver's functions by comparing the coverage of the failing and passing candidates of a reduction.
//!
//! The score is Ochiai's, from spectrum-based fault localisation. One fault is behind all the failing runs, so only
//! the edges that all of them take are counted.

use super::finding::Suspect;
use crate::base::Frame;

const MAX_SUSPECTS: usize = 10;
const MAX_FOCUSED_SUSPECTS: usize = 3;
/// Finding an edge's function is slow, so only this many of the best edges are looked up.
const MAX_EDGES_LOOKED_UP: usize = 400;

/// Which edges the failing and the passing runs took.
#[derive(Default)]
pub struct Spectrum {
    /// The edges that every failing run took, in order.
    common: Vec<CommonEdge>,
    failing_runs: u32,
    passing_runs: u32,
}

#[derive(Clone, Copy)]
struct CommonEdge {
    edge: u32,
    /// How many passing runs took it too.
    passing_runs: u32,
}

/// A suspect, and how many of its edges have its score. That breaks ties.
struct Ranked {
    suspect: Suspect,
    best_edges: usize,
}

impl Spectrum {
    pub fn add_failing(&mut self, edges: &[u32]) {
        if edges.is_empty() {
            return;
        }
        let mut edges = edges.to_vec();
        edges.sort_unstable();
        if self.failing_runs == 0 {
            let unshared = |&edge| CommonEdge {
                edge,
                passing_runs: 0,
            };
            self.common = edges.iter().map(unshared).collect();
        }
        self.common
            .retain(|common| edges.binary_search(&common.edge).is_ok());
        self.failing_runs += 1;
    }

    pub fn add_passing(&mut self, edges: &[u32]) {
        self.passing_runs += u32::from(self.failing_runs > 0 && !edges.is_empty());
        for edge in edges {
            if let Ok(at) = self.common.binary_search_by_key(edge, |common| common.edge) {
                self.common[at].passing_runs += 1;
            }
        }
    }

    /// The likeliest functions first, each at the line of its best edge. `frames` gives the inlined frames of an edge,
    /// innermost first. The best functions with `focused_edges`, which are in order, end the list whatever their score:
    /// they are what a change touched.
    pub fn suspects(
        &self,
        focused_edges: &[u32],
        frames: impl Fn(u32) -> Vec<Frame>,
    ) -> Vec<Suspect> {
        let mut suspects = self.rank(|common| common.passing_runs < self.passing_runs, &frames);
        suspects.truncate(MAX_SUSPECTS);
        let is_focused = |common: &CommonEdge| focused_edges.binary_search(&common.edge).is_ok();
        let mut focused = self.rank(is_focused, &frames);
        focused.truncate(MAX_FOCUSED_SUSPECTS);
        focused.retain(|own| {
            suspects
                .iter()
                .all(|other| other.place.function != own.place.function)
        });
        suspects.extend(focused);
        suspects
    }

    fn rank(
        &self,
        is_wanted: impl Fn(&CommonEdge) -> bool,
        frames: impl Fn(u32) -> Vec<Frame>,
    ) -> Vec<Suspect> {
        let mut edges = self.common.clone();
        edges.retain(is_wanted);
        edges.sort_by_key(|common| common.passing_runs);
        let mut ranking: Vec<Ranked> = Vec::new();
        for common in edges.iter().take(MAX_EDGES_LOOKED_UP) {
            let Some(place) = frame_to_blame(frames(common.edge)) else {
                continue;
            };
            let runs = self.failing_runs + common.passing_runs;
            let score = (f64::from(self.failing_runs) / f64::from(runs)).sqrt();
            let is_same = |ranked: &&mut Ranked| ranked.suspect.place.function == place.function;
            match ranking.iter_mut().find(is_same) {
                Some(ranked) => ranked.best_edges += usize::from(ranked.suspect.score == score),
                None => ranking.push(Ranked {
                    suspect: Suspect { place, score },
                    best_edges: 1,
                }),
            }
        }
        ranking.sort_by(|a, b| {
            let by_score = b.suspect.score.total_cmp(&a.suspect.score);
            by_score.then(b.best_edges.cmp(&a.best_edges))
        });
        ranking.into_iter().map(|ranked| ranked.suspect).collect()
    }
}

/// The innermost frame that is not in a header, or else the outermost. Code from a header is mostly an accessor.
fn frame_to_blame(frames: Vec<Frame>) -> Option<Frame> {
    let in_header = |frame: &Frame| frame.file.ends_with(".h") || frame.file.ends_with(".hpp");
    frames
        .iter()
        .find(|frame| !in_header(frame))
        .or(frames.last())
        .cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_failing_runs_share_comes_first() {
        let mut spectrum = Spectrum::default();
        spectrum.add_failing(&[1, 2, 3, 4]);
        spectrum.add_passing(&[1, 2]);
        spectrum.add_failing(&[3, 2, 1]);
        spectrum.add_passing(&[1, 4]);
        let frames = |edge| {
            vec![Frame {
                function: format!("f{edge}"),
                ..Frame::default()
            }]
        };
        let names = |focused_edges| {
            let suspects = spectrum.suspects(focused_edges, frames).into_iter();
            Vec::from_iter(suspects.map(|suspect| suspect.place.function))
        };
        assert_eq!(names(&[]), ["f3", "f2"]);
        assert_eq!(spectrum.suspects(&[], frames)[0].score, 1.0);
        // Every run takes edge 1, and one failing run does not take edge 4.
        assert_eq!(names(&[1, 2, 4]), ["f3", "f2", "f1"]);
    }
}
