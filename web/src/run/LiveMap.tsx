// A fleet on a map. It has no tiles: the fleet's own streets, routes and places are the map.
import L from "leaflet";
import "leaflet/dist/leaflet.css";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useAnimation, useLatest } from "../shell/hooks";
import { colours } from "../shell/theme";
import { number } from "../shell/format";
import type { Viewing } from "./RunPicture";
import { FleetOverlay } from "./fleetOverlay";

export function LiveMap({ feed, stage, selected, onSelect }: Viewing) {
  const fleet = stage.sketch!.map!;
  const swarm = useMemo(() => new FleetOverlay(fleet), [feed]);
  const [element, ground, life] = [
    useRef<HTMLDivElement>(null),
    useRef<HTMLCanvasElement>(null),
    useRef<HTMLCanvasElement>(null),
  ];
  const map = useRef<L.Map>(null);
  const select = useLatest(onSelect);
  const drawn = useRef("");

  useLayoutEffect(() => {
    const options = { attributionControl: false, zoomAnimation: false, zoomSnap: 0, maxZoom: 22 };
    const made = (map.current = L.map(element.current!, options));
    const { latitude, longitude } = fleet.places;
    const points = (swarm.stops.length ? swarm.stops : [0]).map((n) =>
      L.latLng(latitude[n], longitude[n]),
    );
    points.push(...fleet.gateways.map((each) => L.latLng(each.latitude, each.longitude)));
    // It stays fitted to its box until the user moves it.
    let fitted = true;
    made.on("dragstart zoomstart keydown", () => (fitted = false));
    function fit() {
      made.fitBounds(L.latLngBounds(points), { padding: [40, 40], maxZoom: 17, animate: false });
      made.setMinZoom(made.getZoom() - 3);
      fitted = true;
    }
    fit();
    made.zoomControl.setPosition("bottomleft");
    L.control.scale({ imperial: false, position: "bottomright" }).addTo(made);
    made.on("click", ({ containerPoint: { x, y } }) =>
      select.current(swarm.at([x, y], feed.frame.peek())),
    );
    const resizing = new ResizeObserver(() => {
      made.invalidateSize();
      if (fitted) fit();
    });
    resizing.observe(element.current!);
    return () => (resizing.disconnect(), void made.remove());
  }, [swarm]);

  useAnimation((now) => {
    const [through, c] = [map.current!, colours.peek()];
    const view = JSON.stringify([through.getPixelBounds(), through.getZoom(), c.page]);
    swarm.look(through);
    if (view !== drawn.current) swarm.paintGround(cleared(ground.current!), c);
    drawn.current = view;
    swarm.paint(cleared(life.current!), feed.frame.peek(), selected, now, c);
  });

  return (
    <div class="view">
      <canvas ref={ground} class="surface" />
      <canvas ref={life} class="surface" />
      <div ref={element} class="surface map" role="application" aria-label="Map" />
      <div class="over north-west key small soft">
        <i class="stock" /> place, by how full <i class="moving" /> under way <i /> offline
        {fleet.gateways.length > 0 && " · ▲ gateway · × latest packet lost"}
        {fleet.thing_count > fleet.things.length &&
          ` · the first ${number(fleet.things.length)} of ${number(fleet.thing_count)} things`}
      </div>
    </div>
  );
}

function cleared(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d")!;
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
