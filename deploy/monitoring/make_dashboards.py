"""The Grafana dashboards. After changing one, run this file, which writes dashboards/*.json."""

import json
from pathlib import Path

FOLDER = Path(__file__).parent / "dashboards"
SOURCE = {"type": "prometheus", "uid": "${source}"}
GRID_WIDTH = 24
CAMERA, SITE = "{{site}}/{{camera}}", '{site="$site"}'
SITE_LINK = {"title": "Open the site", "url": "/d/fishway-site?var-site=${__field.labels.site}&${__url_time_range}"}
SEEING = {"0": {"text": "blind", "color": "red"}, "1": {"text": "seeing", "color": "green"}}


def panel(kind, title, queries, unit="none", about="", options=None, instant=False, **fields):
    """`queries` maps each legend to its query. `fields` are Grafana's field settings."""
    targets = [
        {"refId": chr(ord("A") + index), "expr": query, "legendFormat": name, "instant": instant, "range": not instant}
        for index, (name, query) in enumerate(queries.items())
    ]
    return {
        "type": kind,
        "title": title,
        "description": about,
        "datasource": SOURCE,
        "targets": targets,
        "options": options or {},
        "fieldConfig": {"defaults": {"unit": unit, **fields}, "overrides": []},
    }


def graph(title, queries, unit="none", about=""):
    return panel("timeseries", title, queries, unit, about, min=0)


def tiles(title, queries, unit="none", about="", red_from=None, **fields):
    """The value now, so that a series that has gone never shows its last one."""
    steps = [{"color": "green" if red_from else "text", "value": None}]
    steps += [{"color": "red", "value": red_from}] if red_from else []
    options = {"graphMode": "none", "textMode": "value_and_name", "reduceOptions": {"calcs": ["last"]}}
    thresholds = {"mode": "absolute", "steps": steps}
    return panel("stat", title, queries, unit, about, options, instant=True, thresholds=thresholds, **fields)


def fish_in_range(selector):
    """Subtracted, since increase() would give fractions of a fish."""
    counts = f"camera:fishway_passages:sum{selector}"
    return f"{counts} - min_over_time({counts}[$__range])"


def fish_by_hour(legend, selector):
    counts = f"camera:fishway_passages:sum{selector}"
    queries = {legend: f"clamp_min({counts} - {counts} offset $__interval, 0)"}
    about = "A bar is an hour, or more over a long range. While a camera is blind, zero does not mean no fish."
    bars = {"drawStyle": "bars", "fillOpacity": 70, "barAlignment": -1}
    return panel("timeseries", "Fish passing", queries, about=about, min=0, decimals=0, custom=bars) | {
        "interval": "1h"
    }


def health(selector=""):
    return f"min by (site, camera) (fishway_camera_healthy{selector})"


def seeing_over_time(legend, selector=""):
    about = "A gap is a time when ingest was not running."
    mappings = [{"type": "value", "options": SEEING}]
    return panel("state-timeline", "Time watched", {legend: health(selector)}, about=about, mappings=mappings)


def lag(legend, selector=""):
    return graph("Lag", {legend: f"max by (site, camera) (fishway_lag_seconds{selector})"}, "s")


def spool(legend, selector=""):
    queries = {legend: f"camera:fishway_spool_uncounted:ratio{selector}"}
    return graph("Spool not yet counted", queries, "percentunit", "At 100%, new footage is lost.")


def rate(metric, by, selector=""):
    return f"sum by ({by}) (rate({metric}{selector}[$__rate_interval]))"


def fleet():
    ingested = "max by (site, camera) (present_over_time(fishway_camera_healthy[$__range]))"
    states = [{"type": "value", "options": SEEING | {"-1": {"text": "not recorded", "color": "red"}}}]
    apart = "Cameras are not added up, since two may see the same fish."
    alerts = 'count(ALERTS{alertname=~"Fishway.*", alertstate="firing"}) or vector(0)'
    return [
        [
            tiles("Sites", {"sites": "count(count by (site) (fishway_camera_healthy))"}),
            tiles("Blind cameras", {"cameras": f"sum(1 - {health()})"}, red_from=1),
            tiles("Worst lag", {"behind": "max(fishway_lag_seconds)"}, "s", red_from=60),
            tiles("Alerts", {"firing": alerts}, red_from=1),
        ],
        [tiles("Cameras", {CAMERA: f"{health()} or -{ingested}"}, mappings=states, links=[SITE_LINK])],
        [
            tiles(f"Fish {way}", {CAMERA: fish_in_range(f'{{direction="{way}"}}')}, about=apart, links=[SITE_LINK])
            for way in ("up", "down")
        ],
        [fish_by_hour(CAMERA + " {{direction}}", "")],
        [seeing_over_time(CAMERA)],
        [lag(CAMERA), spool(CAMERA)],
    ]


def site():
    camera, way = "{{camera}}", "{{camera}} {{direction}}"
    counted = f"1000 * max by (camera) (fishway_counted_until_seconds{SITE})"
    faults = f"max by (camera, reason) (fishway_camera_fault{SITE})"
    frames = {f"{camera} {kind}": rate(f"fishway_frames_{kind}_total", "camera", SITE) for kind in ("decoded", "lost")}
    return [
        [
            tiles("Fish", {way: fish_in_range(SITE)}),
            tiles("Counted up to", {camera: counted}, "dateTimeAsIso"),
        ],
        [fish_by_hour(way, SITE)],
        [seeing_over_time(camera, SITE)],
        [
            tiles("Species, since counting began", {way + " {{species}}": f"species:fishway_passages:max{SITE}"}),
            panel("timeseries", "Faults", {"{{camera}}: {{reason}}": faults}, noValue="None"),
        ],
        [lag(camera, SITE), spool(camera, SITE)],
        [
            graph("Frames a second", frames),
            graph("Connections a minute", {camera: "60 * " + rate("fishway_camera_connections_total", "camera", SITE)}),
        ],
    ]


def pipeline():
    stage, service, ours = "{{stage}}", "{{service}}", '{job="fishway"}'
    busy = "avg by (stage) (rate(fishway_stage_busy_seconds_total[$__rate_interval]))"
    slowest = f"histogram_quantile(0.99, {rate('fishway_stage_latency_seconds_bucket', 'stage, le')})"
    batch = f"{rate('fishway_stage_batch_size_sum', 'stage')} / {rate('fishway_stage_batch_size_count', 'stage')}"
    gated = f"{rate('fishway_frames_gated_total', 'site')} / {rate('fishway_frames_decoded_total', 'site')}"
    answers = {"0": {"text": "down", "color": "red"}, "1": {"text": "up", "color": "green"}}
    links = {"results to ledger": "max(fishway_ledger_up)", "bridge to results": "min(fishway_scada_connected)"}
    return [
        [
            tiles("Replicas", {service: f"sum by (service) (up{ours})"}),
            tiles("Devices", {"{{stage}} on {{device}}": "count by (stage, device) (fishway_stage_device == 1)"}),
            tiles("Links", links, mappings=[{"type": "value", "options": answers}]),
        ],
        [
            graph("Requests a second", {stage: rate("fishway_stage_latency_seconds_count", "stage")}),
            graph("Latency, 99th percentile", {stage: slowest}, "s"),
            graph("Busy time of a replica", {stage: busy}, "percentunit"),
        ],
        [
            graph("Queue depth", {stage: "sum by (stage) (fishway_stage_queue_depth)"}),
            graph("Mean batch size", {stage: batch}),
            graph("Frames spared the detector", {"{{site}}": gated}, "percentunit"),
        ],
        [
            graph("Passages in the outbox", {CAMERA: "max by (site, camera) (fishway_outbox_passages)"}),
            graph("Time in the outbox", {CAMERA: "max by (site, camera) (fishway_outbox_seconds)"}, "s"),
        ],
        [
            graph("Cores", {service: rate("process_cpu_seconds_total", "service", ours)}),
            graph("Memory", {service: f"sum by (service) (process_resident_memory_bytes{ours})"}, "bytes"),
        ],
    ]


def dashboard(name, rows, since, *variables):
    panels, top = [], 0
    for index, row in enumerate(rows):
        width, height = GRID_WIDTH // len(row), 8 if index else 5
        for column, each in enumerate(row):
            place = {"x": column * width, "y": top, "w": width, "h": height}
            panels.append({"id": len(panels) + 1, "gridPos": place} | each)
        top += height
    source = {"name": "source", "label": "Source", "type": "datasource", "query": "prometheus"}
    return {
        "uid": f"fishway-{name}",
        "title": f"fishway: {name}",
        "tags": ["fishway"],
        "schemaVersion": 39,
        "refresh": "30s",
        "graphTooltip": 1,
        "time": {"from": f"now-{since}", "to": "now"},
        "links": [{"type": "dashboards", "title": "fishway", "tags": ["fishway"], "keepTime": True}],
        "templating": {"list": [source, *variables]},
        "panels": panels,
    }


def files():
    sites = {"name": "site", "label": "Site", "type": "query", "datasource": SOURCE, "refresh": 2, "sort": 1}
    sites["query"] = "label_values(fishway_camera_healthy, site)"
    made = {
        "fleet": dashboard("fleet", fleet(), "24h"),
        "site": dashboard("site", site(), "24h", sites),
        "pipeline": dashboard("pipeline", pipeline(), "3h"),
    }
    return {FOLDER / f"{name}.json": json.dumps(content, indent=2) + "\n" for name, content in made.items()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
