use naga::{TypeInner, front::wgsl};

use super::*;
use crate::{Rule, world::Edges};

/// Where the last field of the shader's `Job` ends, and the sum of its fields' sizes.
fn job_extent(source: &str) -> (usize, usize) {
    let module = wgsl::parse_str(source).unwrap();
    let (_, job) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Job")).unwrap();
    let TypeInner::Struct { members, .. } = &job.inner else { panic!("Job is a struct") };
    let size = |member: &naga::StructMember| module.types[member.ty].inner.size(module.to_ctx()) as usize;
    (members.last().map(|last| last.offset as usize + size(last)).unwrap(), members.iter().map(size).sum())
}

#[test]
fn every_job_has_the_same_size_in_rust_and_wgsl_and_no_padding() {
    for (source, size) in [
        (step_shader(Rule::LIFE, Edges::Wrap, Shape::SMALL).as_str(), size_of::<step::StepJob>()),
        (prepare::PREPARE.source, size_of::<prepare::PrepareJob>()),
        (shader!("soup", "edit"), size_of::<edit::EditJob>()),
        (shader!("read"), size_of::<read::ReadJob>()),
        (shader!("census"), size_of::<census::CensusJob>()),
        (shader!("sample"), size_of::<sample::SampleJob>()),
    ] {
        assert_eq!(job_extent(source), (size, size));
    }
}

#[test]
fn every_shape_fits_webgpus_default_limits() {
    for shape in Shape::all() {
        assert!(shape.kept_rows().is_multiple_of(32) && shape.threads * 4 * 32 <= 16384, "{shape}");
        for side in [1, 32768, 131_072, 1 << 20] {
            let layout = Layout::new(Rect::centred(side, side), shape, DEFAULT_BAND_BYTES).unwrap();
            assert!(layout.bands.iter().all(|band| band.bytes() <= DEFAULT_BAND_BYTES));
        }
    }
}
