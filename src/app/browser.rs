//! Starting the window in a browser.

use std::sync::Arc;

use wasm_bindgen::closure::Closure;
use winit::{event_loop::EventLoop, platform::web::EventLoopExtWebSys};

use super::shell::{Shell, Wake};
use crate::{
    board::{BoardOptions, Start},
    device::{self, Gpu},
    engine::{EngineKind, ResourceOptions, Resources},
    error::Result,
    format::read,
    platform::{files, page, task},
    workbench::{
        Action, Opening, Seek, Source, autosave,
        share::{self, Request},
    },
    world::Topology,
};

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
        let (resources, proxy) = (
            Resources::new(ResourceOptions { is_interactive: true, ..ResourceOptions::default() }),
            Arc::new(event_loop.create_proxy()),
        );
        let (sender, theirs) = (proxy.clone(), resources.clone());
        let receive = Closure::new(move |name: String, bytes: Vec<u8>| {
            let action = if name.is_empty() {
                Action::Paste(String::from_utf8_lossy(&bytes).into_owned())
            } else {
                Action::Open(Source::Bytes(name, bytes.into()))
            };
            sender.send_event(Wake::Action(action)).ok();
        });
        page::listen(&receive);
        receive.forget();
        event_loop.spawn_app(Shell::new(
            device::instance(descriptor),
            resources,
            Box::new(move |gpu| Ok(opening(&theirs, gpu))),
            proxy,
        ));
    });
    std::process::ExitCode::SUCCESS
}

/// A bad link gets an empty board and a message, and the rest of the program still works.
fn opening(resources: &Resources, gpu: &Gpu) -> Opening {
    let mut opening = requested(resources, gpu).unwrap_or_else(|error| Opening {
        problem: Some(error),
        ..Opening::new(Start::empty(crate::Rule::LIFE, Topology::Plane), EngineKind::Auto, files::data_folder())
    });
    if !device::can_compute(&gpu.adapter) {
        opening
            .start
            .warnings
            .push("This browser has no WebGPU, so the board runs on the CPU and is drawn with WebGL2.".to_owned());
        opening.engine = if opening.engine == EngineKind::Gpu { EngineKind::Cpu } else { opening.engine };
    }
    opening
}

fn requested(resources: &Resources, gpu: &Gpu) -> Result<Opening> {
    let request = Request::parse(&page::address())?;
    let kept = autosave::kept().and_then(|text| share::unpack(&text, &read::Options::new(&resources.memory)).ok());
    let is_restored = kept.is_some();
    let start = match kept {
        Some(opened) => BoardOptions::default().resolve(Some(opened), 0)?.0,
        None => request.start(&resources.memory, Opening::suitable_side(resources, gpu, request.engine))?,
    };
    start.check(resources, request.engine)?;
    let seek = request.generation.filter(|_| !is_restored).map(|generation| Action::Seek(Seek::Generation(generation)));
    let actions = seek.into_iter().chain(request.running.then_some(Action::ToggleRun)).collect();
    Ok(Opening { actions, close_up: request.is_plain(), ..Opening::new(start, request.engine, files::data_folder()) })
}
