//! Starting the window in a browser.

mod reload;
mod request;

use std::sync::Arc;

use winit::{event_loop::EventLoop, platform::web::EventLoopExtWebSys};

use self::request::Request;
use super::opening::Opening;
use super::shell::{Shell, Wake};
use crate::board::Start;
use crate::device::{self, Gpu};
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::error::Result;
use crate::platform::{files, page, task};
use crate::rule::Rule;
use crate::session::{Waker, protocol::Seek, sizes};
use crate::workbench::Action;
use crate::world::Topology;

/// Returns at once. The page then drives the program.
pub fn start() -> std::process::ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        page::fail(&format!("Teralife has stopped. Reload the page to carry on.\n{panic}"))
    }));
    task::on_this_thread(async {
        let Ok(event_loop) = EventLoop::<Wake>::with_user_event().build() else {
            return page::fail("The page could not start.");
        };
        let mut descriptor =
            wgpu::InstanceDescriptor::new_with_display_handle(Box::new(event_loop.owned_display_handle()));
        if !wgpu::util::is_browser_webgpu_supported().await {
            descriptor.backends = wgpu::Backends::GL;
        }
        let resources = Resources::new(ResourceOptions { is_interactive: true, ..ResourceOptions::default() });
        let (theirs, proxy) = (resources.clone(), Arc::new(event_loop.create_proxy()));
        let opener = Box::new(move |gpu: &Gpu, waker: Waker| Ok(opening(&theirs, gpu).open(theirs, waker)));
        event_loop.spawn_app(Shell::new(device::instance(descriptor), resources, opener, proxy));
    });
    std::process::ExitCode::SUCCESS
}

/// A reload gets the board that was on screen. A bad link gets an empty board and a message, and the rest of the
/// program still works.
fn opening(resources: &Resources, gpu: &Gpu) -> Opening {
    let request = Request::parse(&page::address());
    let (engine, is_running) = request.as_ref().map_or((EngineKind::Auto, false), |link| (link.engine, link.running));
    let mut opening = match reload::resumed(resources, engine) {
        Ok(Some(opening)) => {
            // The link asks for its own board to run, not for the user's drawing.
            let is_work = opening.resumed.as_ref().is_some_and(|(note, _)| note.has_unsaved_work);
            Opening { actions: Vec::from_iter((is_running && !is_work).then_some(Action::ToggleRun)), ..opening }
        }
        not_resumed => {
            let opening = request.and_then(|request| requested(request, resources, gpu)).unwrap_or_else(|error| {
                let empty = Start::empty(Rule::LIFE, Topology::Plane);
                Opening { problem: Some(error), ..Opening::new(empty, EngineKind::Auto, files::data_folder()) }
            });
            Opening { problem: not_resumed.err().or(opening.problem), ..opening }
        }
    };
    if !device::can_compute(&gpu.adapter) {
        let notice = "This browser has no WebGPU, so the board runs on the CPU and is drawn with WebGL2.";
        opening.start.warnings.push(notice.to_owned());
        opening.engine = if opening.engine == EngineKind::Gpu { EngineKind::Cpu } else { opening.engine };
    }
    opening
}

fn requested(request: Request, resources: &Resources, gpu: &Gpu) -> Result<Opening> {
    let rule = request.options.own_rule()?.unwrap_or_default();
    let start = request.start(&resources.memory, sizes::suitable_side(resources, Some(gpu), request.engine, rule))?;
    request::check_can_start(&start, request.engine, resources)?;
    let seek = request.generation.map(|generation| Action::Seek(Seek::Generation(generation)));
    let actions = seek.into_iter().chain(request.running.then_some(Action::ToggleRun)).collect();
    let welcome = (!request.has_parameters).then(|| sizes::comfortable_side(resources, Some(gpu)));
    Ok(Opening {
        actions,
        close_up: request.has_default_board(),
        welcome,
        ..Opening::new(start, request.engine, files::data_folder())
    })
}
