"""What the bridge tells Prometheus."""

from prometheus_client import Counter, Gauge

CONNECTED = Gauge("fishway_scada_connected", "1 while the bridge hears from results")
SIMULATING = Gauge("fishway_scada_simulated", "1 while the bridge's values are simulated")
MODBUS_READS = Counter("fishway_scada_modbus_reads", "Modbus reads that were answered")
SESSIONS = Counter("fishway_scada_opcua_sessions", "OPC UA sessions that were asked for", ["outcome"])
ADMITTED, REFUSED = SESSIONS.labels("admitted"), SESSIONS.labels("refused")
