//! The event loop: it feeds events to the interface, and draws a frame only when something has changed.

use std::{sync::Arc, time::Duration};

use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::{clicks, frame_limiter::FrameLimiter, graphics::Graphics, interface::Interface};
use crate::device::Gpu;
use crate::engine::Resources;
use crate::error::{Error, Result};
use crate::platform::{self, Outside, task};
use crate::session::{Waker, protocol::Source};
use crate::workbench::{Action, Workbench};

/// What wakes the event loop, besides the window's own events.
pub enum Wake {
    /// The session or a file dialog has something new to show.
    Redraw,
    /// A device has been opened for the window: the first, or one to replace a lost one.
    Graphics(Result<Box<Graphics>>),
    Outside(Outside),
}

/// Makes the workbench, once the adapter is known. It is given the waker for its session.
type Opener = Box<dyn FnOnce(&Gpu, Waker) -> Result<Workbench>>;
type Proxy = Arc<EventLoopProxy<Wake>>;

/// What is replaced when the device is lost. That includes egui's state, because its textures are on the device.
struct DeviceState {
    graphics: Graphics,
    input: egui_winit::State,
}

pub struct Shell {
    instance: wgpu::Instance,
    resources: Resources,
    opener: Option<Opener>,
    proxy: Proxy,
    interface: Option<Interface>,
    device: Option<DeviceState>,
    window: Option<Arc<Window>>,
    title: String,
    limiter: FrameLimiter,
    /// Devices lost since a frame was last shown.
    losses: u32,
    pub outcome: Result<()>,
}

impl Shell {
    pub fn new(instance: wgpu::Instance, resources: Resources, opener: Opener, proxy: Proxy) -> Self {
        let sender = proxy.clone();
        platform::window::listen(move |outside| drop(sender.send_event(Wake::Outside(outside))));
        Self {
            instance,
            resources,
            opener: Some(opener),
            proxy,
            interface: None,
            device: None,
            window: None,
            title: String::new(),
            limiter: FrameLimiter::new(),
            losses: 0,
            outcome: Ok(()),
        }
    }

    fn finish(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        (self.outcome, self.interface) = (outcome, None);
        platform::window::report_end(&self.outcome);
        self.close_device();
        event_loop.exit();
    }

    /// wgpu panics on dropping a surface whose device was lost in the middle of a frame.
    fn close_device(&mut self) {
        platform::panics::quietly(|| drop(self.device.take())).unwrap_or_default();
    }

    fn open_device(&mut self) {
        let Some(window) = self.window.clone() else { return };
        let (instance, proxy) = (self.instance.clone(), self.proxy.clone());
        let adapter = self.resources.options.adapter.clone();
        self.close_device();
        task::on_this_thread(async move {
            let graphics = Graphics::open(instance, window, adapter.as_deref()).await;
            proxy.send_event(Wake::Graphics(graphics.map(Box::new))).ok();
        });
    }

    fn use_device(&mut self, graphics: Graphics, window: &Window) -> Result<()> {
        self.resources.set_gpu(Some(graphics.gpu.clone()));
        if let Some(opener) = self.opener.take() {
            let proxy = self.proxy.clone();
            let waker: Waker = Arc::new(move || drop(proxy.send_event(Wake::Redraw)));
            let workbench = opener(&graphics.gpu, waker.clone())?;
            let interface = self.interface.insert(Interface::new(workbench, waker));
            interface.takes_dropped_files = platform::window::takes_dropped_files(window);
        }
        self.interface.iter_mut().for_each(|interface| interface.use_new_device(&graphics.gpu.info.name));
        let largest = graphics.gpu.device.limits().max_texture_dimension_2d as usize;
        let (context, scale) = (egui::Context::default(), Some(window.scale_factor() as f32));
        context.set_os(platform::window::system());
        let mut input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, Some(largest));
        // The event that gave the window the focus may have come before there was a device.
        input.egui_input_mut().focused = window.has_focus();
        self.device = Some(DeviceState { graphics, input });
        window.request_redraw();
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) {
        let Self { window: Some(window), device: Some(device), interface: Some(interface), .. } = self else { return };
        let (began, size) = (Instant::now(), window.inner_size());
        let mut shown = device.graphics.gpu.check().map(|()| true);
        let mut next_frame = Duration::MAX;
        if shown.is_ok() && size.width > 0 && size.height > 0 {
            let context = device.input.egui_ctx().clone();
            let mut input = device.input.take_egui_input(window);
            device.input.egui_input_mut().events = clicks::hold_back(&mut input.events);
            platform::window::take_system_keys(event_loop, &input.events);
            let mut output = context.run_ui(input, |ui| interface.show(ui));
            for command in &output.platform_output.commands {
                if let egui::OutputCommand::CopyText(text) = command {
                    platform::window::copy(text);
                }
            }
            device.input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
            let viewport = output.viewport_output.get(&egui::ViewportId::ROOT);
            next_frame = viewport.map_or(Duration::MAX, |viewport| viewport.repaint_delay);
            if !device.input.egui_input().events.is_empty() {
                next_frame = Duration::ZERO;
            }
            if viewport.is_some_and(|viewport| viewport.commands.contains(&egui::ViewportCommand::RequestPaste)) {
                let text = platform::window::paste(&mut device.input);
                text.into_iter().for_each(|text| interface.workbench.perform(Action::Paste(text)));
            }
            shown = device.graphics.present(&context, output, interface);
            log::trace!(target: "teralife::frames", "{} µs, generation {}", began.elapsed().as_micros(), interface.workbench.status().generation);
        }
        if interface.workbench.latest().frame.is_some() {
            platform::window::describe(|| interface.summary());
        }
        if self.title != interface.title() {
            self.title = interface.title();
            window.set_title(&self.title);
        }
        if let Some(outcome) = interface.workbench.for_window.exit.take() {
            return self.finish(event_loop, outcome);
        }
        match shown {
            Ok(true) => self.losses = 0,
            Ok(false) => next_frame = next_frame.min(Duration::from_millis(100)),
            Err(error) if self.losses >= 3 => return self.finish(event_loop, Err(error)),
            Err(_) => {
                self.losses += 1;
                return self.open_device();
            }
        }
        event_loop.set_control_flow(ControlFlow::Wait);
        if next_frame.is_zero() {
            window.request_redraw();
        } else if next_frame < Duration::from_secs(3600) {
            event_loop.set_control_flow(ControlFlow::WaitUntil(began + next_frame));
        }
    }
}

impl ApplicationHandler<Wake> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() {
            return;
        }
        match event_loop.create_window(platform::window::attributes()) {
            Ok(window) => {
                self.window = Some(Arc::new(window));
                self.open_device();
            }
            Err(error) => {
                self.finish(event_loop, Err(Error::device(format!("cannot open a window: {error}")).caused_by(error)))
            }
        }
    }

    /// macOS ends the process after this, with nothing dropped, when the Dock or a logout quits the program. Dropping
    /// the interface stores the settings and the autosave.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.interface = None;
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(window)) = (cause, &self.window) {
            event_loop.set_control_flow(ControlFlow::Wait);
            window.request_redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, wake: Wake) {
        let Some(window) = self.window.clone() else { return };
        match wake {
            // `redraw` replaces a lost device. The session is waiting for that, and a hidden window may get no redraws.
            Wake::Redraw if self.device.as_ref().is_some_and(|device| device.graphics.gpu.check().is_err()) => {
                self.redraw(event_loop)
            }
            Wake::Redraw => window.request_redraw(),
            Wake::Graphics(graphics) => {
                if let Err(error) = graphics.and_then(|graphics| self.use_device(*graphics, &window)) {
                    self.finish(event_loop, Err(error));
                }
            }
            Wake::Outside(outside) => {
                match (outside, &mut self.device, &mut self.interface) {
                    (Outside::Stop, ..) => return self.finish(event_loop, Err(Error::interrupted())),
                    // Pasted text goes through egui, so that a text field with the focus gets it.
                    (Outside::Paste(text), Some(device), _) => {
                        device.input.egui_input_mut().events.push(egui::Event::Paste(text))
                    }
                    (Outside::Paste(text), _, Some(interface)) => interface.workbench.perform(Action::Paste(text)),
                    (Outside::File(name, bytes), _, Some(interface)) => {
                        interface.workbench.perform(Action::Open(Source::Bytes(name, bytes.into())))
                    }
                    _ => {}
                }
                window.request_redraw();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Self { window: Some(window), device: Some(device), interface: Some(interface), .. } = self else { return };
        match event {
            WindowEvent::RedrawRequested => match self.limiter.begin_frame(window) {
                Ok(()) => self.redraw(event_loop),
                Err(due) => event_loop.set_control_flow(ControlFlow::WaitUntil(due)),
            },
            WindowEvent::CloseRequested => {
                interface.workbench.perform(Action::Quit);
                self.redraw(event_loop);
            }
            WindowEvent::Destroyed => self.finish(event_loop, Ok(())),
            event => {
                if device.input.on_window_event(window, &event).repaint {
                    window.request_redraw();
                }
            }
        }
    }
}
