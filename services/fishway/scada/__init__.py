"""The read-only bridge from the read API to OPC UA and Modbus."""
