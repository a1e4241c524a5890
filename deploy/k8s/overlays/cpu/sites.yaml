# Put your own cameras here. docs/live.md explains each key.
sites:
  weir:
    timezone: Europe/Oslo
    cameras:
      window:
        url: rtsp://window.weir.example/stream1
        upstream: right
        # username: viewer
        # password_file: /etc/fishway/cameras/weir
