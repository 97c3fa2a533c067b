//! What a check has found, as JSON and as Markdown.

use std::env::consts;

use serde_json::{Value, json};

use crate::analysis::check::{Check, Test, Torus};
use crate::analysis::compare::SOFTWARE_NOTE;
use crate::cli::report;
use crate::device;
use crate::engine::{EngineKind, gpu::tuning::Tuning, pair::Symptom};
use crate::error::Error;
use crate::text::{self, metric};

pub fn test_json(test: &Test) -> Value {
    let cell = test.fault.as_ref().and_then(|fault| match fault.symptom {
        Symptom::Cell { at, expected } => {
            let mut cell =
                json!({"x": at.x, "y": at.y, "expected_live": expected != 0, "generation": fault.generation as u64});
            if expected > 1 {
                cell["expected_state"] = expected.into();
            }
            Some(cell)
        }
        _ => None,
    });
    json!({
        "test": test.name,
        "engine": if test.shape.is_some() { "gpu" } else { "cpu" },
        "shape": test.shape.map(|shape| shape.to_string()),
        "width": test.area.width,
        "height": test.area.height,
        "agrees": test.fault.is_none(),
        "fault": test.fault.as_ref().map(ToString::to_string),
        "first_wrong_cell": cell,
    })
}

pub struct Report<'a> {
    pub check: &'a Check<'a>,
    /// What ended the check early.
    pub failure: Option<Error>,
    pub seconds: f64,
}

impl Report<'_> {
    pub fn summary(&self) -> Value {
        let (check, gpu) = (self.check, &self.check.gpu);
        let (best, limits) = (check.best(), gpu.adapter.limits());
        let rates = check.timings.iter().map(|tuning| (tuning.shape.to_string(), json!(tuning.rate)));
        json!({
            "agrees": check.agrees() && self.failure.is_none(),
            "tests": check.tests.len(),
            "error": self.failure.as_ref().map(Error::cause),
            "version": env!("CARGO_PKG_VERSION"),
            "device": device::describe(&gpu.info),
            "driver": device::driver(&gpu.info),
            "vendor": device::vendor(&gpu.info).name(),
            "software": gpu.is_software(),
            "limits": {
                "binding_bytes": gpu.largest_binding(),
                "workgroup_bytes": limits.max_compute_workgroup_storage_size,
                "workgroups": limits.max_compute_workgroups_per_dimension,
            },
            "shape": best.map(|best| best.shape.to_string()),
            "cells_per_second": best.map(|best| best.rate),
            "rates": Value::Object(rates.collect()),
            "timed_side": check.side,
            "torus_side": check.torus.map(|torus| torus.side),
            "bands": check.torus.map(|torus| torus.bands),
            "dispatches_per_pass": check.torus.map(|torus| torus.dispatches_per_pass),
            "seconds": self.seconds,
        })
    }

    pub fn markdown(&self) -> String {
        let note = self.check.gpu.is_software().then(|| SOFTWARE_NOTE.to_owned());
        let parts = ["# Teralife check".to_owned(), self.verdict(), self.facts(), self.shapes()];
        parts.into_iter().chain(note).collect::<Vec<String>>().join("\n\n")
    }

    fn verdict(&self) -> String {
        let (tests, mut lines) = (&self.check.tests, Vec::new());
        for test in tests {
            let engine = test.shape.map_or("the CPU engine".to_owned(), |shape| format!("shape {shape}"));
            let place = format!("{engine}, {}, {}×{}", test.name, test.area.width, test.area.height);
            lines.extend(test.fault.as_ref().map(|fault| format!("- {place}: {fault}")));
        }
        let mut verdict = match lines.len() {
            0 => format!("All {} tests agree with the reference.", tests.len()),
            wrong => format!("**WRONG** in {wrong} of {} tests:\n\n{}", tests.len(), lines.join("\n")),
        };
        if let Some(failure) = &self.failure {
            verdict = format!("**STOPPED** before the end: {}\n\nUntil then: {verdict}", failure.cause());
        }
        verdict
    }

    fn facts(&self) -> String {
        let Check { gpu, resources, side, .. } = self.check;
        let (info, limits) = (&gpu.info, gpu.adapter.limits());
        let cpu = EngineKind::Cpu.maker().device(resources);
        let mut lines = vec![
            format!("Adapter: {}, PCI {:04x}:{:04x}", device::describe(info), info.vendor, info.device),
            format!("Driver: {}", device::driver(info)),
            format!(
                "Limits: {} a binding, {} of workgroup memory, {} workgroups a dispatch, a budget of {}",
                text::bytes(gpu.largest_binding()),
                text::bytes(limits.max_compute_workgroup_storage_size),
                text::grouped(limits.max_compute_workgroups_per_dimension),
                text::bytes(resources.gpu_budget(&gpu.adapter)),
            ),
            format!("Program: teralife {} on {} {}; {cpu}", env!("CARGO_PKG_VERSION"), consts::OS, consts::ARCH),
        ];
        if let Some(Tuning { shape, rate }) = self.check.best() {
            lines.push(format!("Fastest shape: {shape}, at {} cell updates a second on {side}×{side}", metric(rate)));
        }
        if let Some(Torus { side, bands, dispatches_per_pass }) = self.check.torus {
            let bands = if bands == 1 { "1 band".to_owned() } else { format!("{bands} bands") };
            lines.push(format!("Largest torus: {side}×{side} in {bands}, {dispatches_per_pass} dispatches a pass"));
        }
        lines.push(format!("Time taken: {:.0} s", self.seconds));
        format!("- {}", lines.join("\n- "))
    }

    fn shapes(&self) -> String {
        let mut rows = vec![["shape", "cells/s", "tests"].map(str::to_owned).to_vec()];
        for shape in self.check.tests.iter().map(|test| test.shape) {
            let name = shape.map_or("CPU engine".to_owned(), |shape| shape.to_string());
            if rows.iter().any(|row| row[0] == name) {
                continue;
            }
            let tests: Vec<&Test> = self.check.tests.iter().filter(|test| test.shape == shape).collect();
            let right = tests.iter().filter(|test| test.fault.is_none()).count();
            let timing = self.check.timings.iter().find(|tuning| Some(tuning.shape) == shape);
            let rate = timing.map_or("not timed".to_owned(), |tuning| metric(tuning.rate));
            rows.push(vec![name, rate, format!("{right} of {} right", tests.len())]);
        }
        report::markdown_table(&rows)
    }
}
