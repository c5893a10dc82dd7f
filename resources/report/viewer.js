// The slide viewer. It loads a slide's scripts from the results folder when an ROI is picked.
for (const root of document.querySelectorAll(".viewer")) {
  const index = JSON.parse(root.querySelector("script").textContent);
  const form = root.querySelector("form");
  const canvas = root.querySelector("canvas");
  const status = root.querySelector("[role=status]");
  const switches = root.querySelector(".switches");
  const MOST_LISTED = 2000;
  const shown = new Map([["Cells", true], ["Tissue", true]]);
  const variants = new Map();
  let slide = null; // the loaded slide's folder, and its content by file
  let roi = null;
  let layers = [];
  let view = { x: 0, y: 0, scale: 1 };

  const unpack = (text, Type) => new Type(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };

  window.tilscapeViewer = (content) => (document.currentScript.content = content);
  const load = (folder, file) =>
    new Promise((resolve) => {
      const script = element("script", { src: `slides/${folder}/${file}.js` });
      script.onload = script.onerror = () => (script.remove(), resolve(script.content ?? []));
      document.head.append(script);
    });

  function rings({ points, sizes }) {
    const xy = unpack(points, Float32Array);
    let end = 0;
    return sizes.map((size) => xy.subarray(end, (end += 2 * size)));
  }

  function addRing(path, ring, dx = 0, dy = 0) {
    path.moveTo(ring[0] + dx, ring[1] + dy);
    for (let i = 2; i < ring.length; i += 2) path.lineTo(ring[i] + dx, ring[i + 1] + dy);
    path.closePath();
  }

  function outlines(name, variant, legend, paths, opacity, rule) {
    const paint = (context) =>
      paths.forEach((path, i) => {
        context.fillStyle = context.strokeStyle = legend[i][1];
        context.globalAlpha = opacity;
        context.fill(path, rule);
        context.globalAlpha = 1;
        context.stroke(path);
      });
    return { name, variant, legend, paint };
  }

  function areaLayer(name, areas, opacity) {
    const paths = Object.values(areas).map((area) => {
      const path = new Path2D();
      for (const ring of rings(area)) addRing(path, ring);
      return path;
    });
    return outlines(name, "", Object.keys(areas).map((key) => [key, index.colours[key]]), paths, opacity, "evenodd");
  }

  function methodLayer(layer) {
    const paths = layer.categories.map(() => new Path2D());
    const shapes = rings(layer);
    const at = layer.centres && unpack(layer.centres, Float32Array);
    unpack(layer.codes, Uint8Array).forEach((code, i) =>
      at ? addRing(paths[code], shapes[0], at[2 * i], at[2 * i + 1]) : addRing(paths[code], shapes[i]),
    );
    const legend = layer.categories.map((name, i) => [name, index.colours[name] ?? index.palette[i % index.palette.length]]);
    return { ...outlines(layer.name, layer.variant, legend, paths, 0.35, "nonzero"), ofMethod: true };
  }

  function cellLayer(cellType) {
    const xy = unpack(roi.xy, Float32Array);
    const [immune, tumor] = [cellType, "tumor"].map((name) => unpack(roi.types[name] ?? "", Uint8Array));
    const has = (bits, i) => (bits[i >> 3] >> (7 - (i & 7))) & 1;
    const groups = [[], [], []];
    for (let i = 0; i < xy.length / 2; i++) groups[has(immune, i) ? 2 : has(tumor, i)].push(2 * i);
    const names = [["other", index.cells.other], ["tumor", index.cells.tumor], [cellType, index.cells.immune]];
    const paint = (context) => {
      const size = Math.max(5, 1.2 / view.scale);
      // Seen from afar, a slide's cells would hide the outlines under them.
      const hiding = size > 5 && layers.some((layer) => layer.ofMethod && shown.get(layer.name));
      context.globalAlpha = hiding ? 0.15 : 1;
      groups.forEach((group, g) => {
        context.fillStyle = names[g][1];
        for (const i of group) context.fillRect(xy[i] - size / 2, xy[i + 1] - size / 2, size, size);
      });
      context.globalAlpha = 1;
    };
    return { name: "Cells", variant: "", legend: names.filter((_, g) => groups[g].length), paint };
  }

  function draw() {
    const ratio = devicePixelRatio;
    Object.assign(canvas, { width: canvas.clientWidth * ratio, height: canvas.clientHeight * ratio });
    const context = canvas.getContext("2d");
    context.setTransform(ratio * view.scale, 0, 0, ratio * view.scale, ratio * view.x, ratio * view.y);
    context.lineWidth = 1 / view.scale;
    for (const layer of layers) if (shown.get(layer.name) && isChosen(layer)) layer.paint(context);
    const barUm = 10 ** Math.floor(Math.log10(200 / view.scale));
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.fillStyle = "#222";
    context.fillRect(12, canvas.clientHeight - 12, barUm * view.scale, 3);
    context.fillText(`${barUm} µm`, 12, canvas.clientHeight - 17);
  }

  function fit() {
    const low = [Infinity, Infinity];
    const high = [-Infinity, -Infinity];
    for (const points of [roi.xy, roi.tissue.points])
      unpack(points, Float32Array).forEach((value, i) => {
        low[i % 2] = Math.min(low[i % 2], value);
        high[i % 2] = Math.max(high[i % 2], value);
      });
    if (low[0] === Infinity) return;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const scale = 0.92 * Math.min(width / (high[0] - low[0] + 1), height / (high[1] - low[1] + 1));
    view = { scale, x: (width - scale * (low[0] + high[0])) / 2, y: (height - scale * (low[1] + high[1])) / 2 };
  }

  function isChosen(layer) {
    const offered = layers.filter((other) => other.name === layer.name).map((other) => other.variant);
    const wanted = [variants.get(layer.name), ...(index.variants[form.cellType.value] ?? [])];
    return layer.variant === (wanted.find((variant) => offered.includes(variant)) ?? offered[0]);
  }

  function layerSwitch(layer) {
    const box = element("input", { type: "checkbox", name: layer.name, checked: shown.get(layer.name) });
    box.onchange = () => (shown.set(layer.name, box.checked), draw());
    const row = element("div", {}, element("label", {}, box, ` ${layer.name}`));
    const offered = layers.filter((other) => other.name === layer.name);
    if (offered.length > 1) {
      const options = offered.map(({ variant }) => new Option(variant, variant, false, variant === layer.variant));
      const select = element("select", { ariaLabel: layer.name }, ...options);
      select.onchange = () => (variants.set(layer.name, select.value), refresh());
      row.append(select);
    }
    const keys = layer.legend.map(([name, colour]) => element("span", {}, element("i", { style: `background:${colour}` }), name));
    row.append(element("div", { className: "legend" }, ...keys));
    return row;
  }

  function refresh() {
    switches.replaceChildren(...layers.filter(isChosen).map(layerSwitch));
    draw();
  }

  async function show() {
    const picked = form.roi.value;
    const [folder, files, ...key] = index.rois[picked];
    const content = slide?.folder === folder ? slide.content : await Promise.all(index.files[files].map((f) => load(folder, f)));
    if (picked !== form.roi.value) return; // another was picked while this one loaded
    slide = { folder, content };
    const isThis = (entry) => entry.key.every((part, i) => part === key[i]);
    const before = roi;
    roi = content[0].find(isThis);
    layers = [];
    status.textContent = "This ROI's data was not found. The viewer needs the slides folder beside the report.";
    if (roi) {
      const cellType = form.cellType.value;
      const drawn = content.slice(1).flat().filter((entry) => isThis(entry) && entry.cellType === cellType);
      layers = [areaLayer("Tissue", { tissue: roi.tissue }, 0.08)];
      if (Object.keys(roi.annotations).length) layers.push(areaLayer("Annotations", roi.annotations, 0.2));
      layers.push(...drawn.flatMap((entry) => entry.layers.map(methodLayer)), cellLayer(cellType));
      const sampled = roi.count > index.mostCells ? ", of which an even sample is drawn" : "";
      status.textContent = `${roi.count.toLocaleString("en")} cells${sampled}. Drag to move, scroll to zoom, double-click to fit.`;
      if (roi !== before) fit();
    }
    refresh();
  }

  function list() {
    const words = form.find.value.toLowerCase().split(/\s+/);
    const options = [];
    index.rois.forEach(([, , slideId, patient, name, subtype], i) => {
      const label = [...new Set([slideId, patient, name, subtype])].filter(Boolean).join(" · ");
      if (options.length < MOST_LISTED && words.every((word) => label.toLowerCase().includes(word)))
        options.push(element("option", { value: i, title: label }, label));
    });
    form.roi.replaceChildren(...options);
    if (options.length) (form.roi.selectedIndex = 0), show();
  }

  form.cellType.append(...index.cellTypes.map((name) => new Option(name, name)));
  form.onsubmit = (event) => event.preventDefault();
  form.find.oninput = list;
  form.roi.onchange = form.cellType.onchange = show;
  canvas.ondblclick = () => roi && (fit(), draw());
  canvas.onpointermove = ({ buttons, movementX, movementY }) => {
    if (buttons) (view.x += movementX), (view.y += movementY), draw();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const zoom = event.deltaY < 0 ? 1.25 : 0.8;
    const [x, y] = [event.offsetX, event.offsetY];
    view = { scale: view.scale * zoom, x: x + (view.x - x) * zoom, y: y + (view.y - y) * zoom };
    draw();
  };
  addEventListener("resize", draw);
  // Nothing is loaded until the viewer is reached, so that the page opens at once.
  new IntersectionObserver((entries, observer) => {
    if (entries.some((entry) => entry.isIntersecting)) observer.disconnect(), list();
  }).observe(root);
}
