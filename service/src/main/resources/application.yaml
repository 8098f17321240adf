server:
  # Any other address needs keys, or warpline.auth.open=true.
  address: 127.0.0.1
  tomcat:
    # Also the longest pause in a body, after which it gets 408.
    connection-timeout: 30s
    max-keep-alive-requests: -1
    # A client that sends all before it reads would otherwise see a reset in place of an early refusal.
    max-swallow-size: -1
    # Lets JSON stand in a query as it was typed.
    relaxed-query-chars: ["[", "]", "{", "}", "\""]
    accept-count: 1024
    threads:
      # A waiting call holds a thread, so there are more than a device's queue takes.
      max: 2048

spring:
  application:
    name: warpline
  main:
    banner-mode: off
    log-startup-info: false
  autoconfigure:
    exclude:
      # Errors that no route answers go to ProblemValve.
      - org.springframework.boot.webmvc.autoconfigure.error.ErrorMvcAutoConfiguration
      # There are keys, and no users with passwords.
      - org.springframework.boot.security.autoconfigure.UserDetailsServiceAutoConfiguration
  security:
    filter:
      # A request is judged once, as it arrives.
      dispatcher-types: request
  mvc:
    publish-request-handled-events: false
    # Otherwise the first request would wait for this.
    servlet:
      load-on-startup: 1
    # This filter and multipart would consume bodies that the codecs stream.
    formcontent:
      filter:
        enabled: false
  servlet:
    multipart:
      enabled: false
  # A browser must not mix the console's modules of two releases.
  web:
    resources:
      cache:
        cachecontrol:
          no-cache: true
        use-last-modified: false

logging:
  # %kvp gives the fields of a line, such as its tenant and job.
  pattern:
    console: &line "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %5p %m%replace( %kvp{NONE}){'^ $', ''}%n%wEx"
    file: *line
  level:
    root: warn
    io.warpline: info
    org.springframework.boot.tomcat.GracefulShutdown: info
    # The service itself says why a start failed or a migration waits, and these would say it again.
    org.flywaydb.core.internal.command.DbMigrate: "off"
    org.springframework.boot.web.server.servlet.context: error
    # At info it prints a malformed header line whole, with any key in it.
    org.apache.coyote.http11.Http11Processor: warn

warpline:
  tomcat:
    connector:
      # A client that sends "Expect: 100-continue" is refused before it uploads anything.
      continueResponseTiming: onRead
      # Fewer system calls for large bodies, at 128 KiB of direct memory a connection. More is no faster.
      socket.appReadBufSize: 65536
      socket.appWriteBufSize: 65536
      socket.directBuffer: true
