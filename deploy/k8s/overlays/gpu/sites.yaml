# Put your own cameras here. docs/live.md explains each key.
sites:
  lower-dam:
    timezone: America/Los_Angeles
    total_of: [north-ladder, south-ladder]
    cameras:
      north-ladder: &lower-dam
        url: rtsp://north.lower-dam.example/stream1
        upstream: right
        username: viewer
        password_file: /etc/fishway/cameras/lower-dam
        replica: 0
      south-ladder:
        <<: *lower-dam
        url: rtsp://south.lower-dam.example/stream1
        upstream: left
  upper-dam:
    timezone: America/Los_Angeles
    cameras:
      window:
        url: rtsp://window.upper-dam.example/stream1
        upstream: right
        username: viewer
        password_file: /etc/fishway/cameras/upper-dam
        replica: 1
  mill-weir:
    timezone: America/Boise
    cameras:
      chute:
        url: rtsp://chute.mill-weir.example/stream1
        upstream: up
        username: viewer
        password_file: /etc/fishway/cameras/mill-weir
        replica: 2
