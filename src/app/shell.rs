//! The event loop: it feeds events to the interface, and draws a frame only when something has changed.

use std::{sync::Arc, time::Duration};

use web_time::Instant;
use winit::{
    application::ApplicationHandler,
    event::{StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy},
    window::{Window, WindowId},
};

use super::{cadence::Cadence, graphics::Graphics, interface::Interface, opening::Opening};
use crate::{
    device::Gpu,
    engine::Resources,
    error::{Error, Result},
    platform::{self, Outside, task},
    session::{Waker, protocol::Source},
    workbench::Action,
};

/// What wakes the event loop, besides the window's own events.
pub enum Wake {
    /// There is something new to show.
    News,
    /// A device has been opened for the window: the first, or one to replace a lost one.
    Graphics(Result<Box<Graphics>>),
    Outside(Outside),
}

type Opener = Box<dyn FnOnce(&Gpu) -> Result<Opening>>;

/// What lives and dies with a device. egui's textures are on it, so egui starts afresh too.
struct Screen {
    graphics: Graphics,
    input: egui_winit::State,
}

pub struct Shell {
    instance: wgpu::Instance,
    resources: Resources,
    opener: Option<Opener>,
    proxy: Arc<EventLoopProxy<Wake>>,
    interface: Option<Interface>,
    screen: Option<Screen>,
    window: Option<Arc<Window>>,
    title: String,
    cadence: Cadence,
    /// Devices lost since a frame was last shown.
    losses: u32,
    pub outcome: Result<()>,
}

impl Shell {
    pub fn new(
        instance: wgpu::Instance,
        resources: Resources,
        opener: Opener,
        proxy: Arc<EventLoopProxy<Wake>>,
    ) -> Self {
        let (opener, title, sender) = (Some(opener), String::new(), proxy.clone());
        platform::window::listen(move |outside| drop(sender.send_event(Wake::Outside(outside))));
        Self {
            instance,
            resources,
            opener,
            proxy,
            interface: None,
            screen: None,
            window: None,
            title,
            cadence: Cadence::new(),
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
        crate::device::quietly(|| drop(self.screen.take())).unwrap_or_default();
    }

    fn open_device(&mut self) {
        let Some(window) = self.window.clone() else { return };
        let (instance, adapter, proxy) =
            (self.instance.clone(), self.resources.options.adapter.clone(), self.proxy.clone());
        self.close_device();
        task::on_this_thread(async move {
            let graphics = Graphics::open(instance, window, adapter.as_deref()).await;
            proxy.send_event(Wake::Graphics(graphics.map(Box::new))).ok();
        });
    }

    fn adopt(&mut self, graphics: Graphics, window: &Window) -> Result<()> {
        self.resources.set_gpu(Some(graphics.gpu.clone()));
        if let Some(opener) = self.opener.take() {
            let proxy = self.proxy.clone();
            let waker: Waker = Arc::new(move || drop(proxy.send_event(Wake::News)));
            let workbench = opener(&graphics.gpu)?.open(self.resources.clone(), waker.clone());
            self.interface = Some(Interface::new(workbench, waker));
        }
        self.interface.iter_mut().for_each(|interface| interface.use_new_device(&graphics.gpu.info.name));
        let largest = graphics.gpu.device.limits().max_texture_dimension_2d as usize;
        let (context, scale) = (egui::Context::default(), Some(window.scale_factor() as f32));
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, Some(largest));
        self.screen = Some(Screen { graphics, input });
        window.request_redraw();
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) {
        let (Some(window), Some(screen), Some(interface)) = (&self.window, &mut self.screen, &mut self.interface)
        else {
            return;
        };
        let (began, size) = (Instant::now(), window.inner_size());
        let mut shown = screen.graphics.gpu.check().map(|()| true);
        let mut next_frame = Duration::MAX;
        if shown.is_ok() && size.width > 0 && size.height > 0 {
            let context = screen.input.egui_ctx().clone();
            let mut input = screen.input.take_egui_input(window);
            // In a browser each finger comes as a device of its own, and egui looks for gestures within one.
            for event in &mut input.events {
                if let egui::Event::Touch { device_id, .. } = event {
                    *device_id = egui::TouchDeviceId(0);
                }
            }
            let mut output = context.run_ui(input, |ui| interface.show(ui));
            for command in &output.platform_output.commands {
                if let egui::OutputCommand::CopyText(text) = command {
                    platform::window::copy(text);
                }
            }
            screen.input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
            next_frame = output
                .viewport_output
                .get(&egui::ViewportId::ROOT)
                .map_or(Duration::MAX, |viewport| viewport.repaint_delay);
            shown = screen.graphics.present(&context, output, interface);
            log::trace!(target: "teralife::frames", "{} µs, generation {}", began.elapsed().as_micros(), interface.workbench.status().generation);
        }
        if interface.workbench.latest().frame.is_some() {
            platform::window::describe(|| [interface.title(), interface.description()]);
        }
        if self.title != interface.title() {
            self.title = interface.title();
            window.set_title(&self.title);
        }
        if let Some(outcome) = interface.workbench.for_window().exit.take() {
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
        if next_frame.is_zero() {
            window.request_redraw();
        }
        let due =
            began.checked_add(next_frame).filter(|_| !next_frame.is_zero() && next_frame < Duration::from_secs(3600));
        event_loop.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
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

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(window)) = (cause, &self.window) {
            event_loop.set_control_flow(ControlFlow::Wait);
            window.request_redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, wake: Wake) {
        let Some(window) = self.window.clone() else { return };
        match wake {
            // A hidden window may get no frames, and the worker is waiting for a device.
            Wake::News if self.screen.as_ref().is_some_and(|screen| screen.graphics.gpu.check().is_err()) => {
                self.redraw(event_loop)
            }
            Wake::News => window.request_redraw(),
            Wake::Graphics(graphics) => {
                if let Err(error) = graphics.and_then(|graphics| self.adopt(*graphics, &window)) {
                    self.finish(event_loop, Err(error));
                }
            }
            Wake::Outside(outside) => {
                match (outside, &mut self.screen, &mut self.interface) {
                    (Outside::Stop, ..) => return self.finish(event_loop, Err(Error::interrupted())),
                    // Through egui, so that a text field can have it.
                    (Outside::Paste(text), Some(screen), _) => {
                        screen.input.egui_input_mut().events.push(egui::Event::Paste(text))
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
        let (Some(window), Some(screen), Some(interface)) = (&self.window, &mut self.screen, &mut self.interface)
        else {
            return;
        };
        match event {
            WindowEvent::RedrawRequested => match self.cadence.begin_frame(window) {
                Ok(()) => self.redraw(event_loop),
                Err(due) => event_loop.set_control_flow(ControlFlow::WaitUntil(due)),
            },
            WindowEvent::CloseRequested => {
                interface.workbench.perform(Action::Quit);
                self.redraw(event_loop);
            }
            WindowEvent::Destroyed => self.finish(event_loop, Ok(())),
            event => {
                if screen.input.on_window_event(window, &event).repaint {
                    window.request_redraw();
                }
            }
        }
    }
}
