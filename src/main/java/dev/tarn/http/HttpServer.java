package dev.tarn.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.tarn.db.StartupException;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.HandlerType;
import io.javalin.router.EndpointNotFound;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** Serves routes on a port, from the moment that it is built. */
public final class HttpServer implements AutoCloseable {
  private static final Duration DRAIN = Duration.ofSeconds(20);

  /** Room for sixteen levels of the longest names, percent-encoded, and a token. */
  private static final int MAX_HEADER_BYTES = 64 << 10;

  /** The rest are for Jetty itself, for slow clients' next bytes, and for the liveness probe. */
  private static final int MAX_THREADS = ConcurrencyLimiter.SERVER_SLOTS + 64;

  private final Javalin javalin;

  public HttpServer(Dispatcher dispatcher, String host, int port, @Nullable Tls tls) {
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, 8);
    threads.setName("http");
    Exchange.Resources resources = new Exchange.Resources(threads);
    this.javalin =
        Javalin.create(
            config -> {
              config.startup.showJavalinBanner = false;
              config.startup.showOldJavalinVersionWarning = false;
              config.startup.startupWatcherEnabled = false;
              config.http.compressionStrategy = CompressionStrategy.NONE;
              config.jetty.threadPool = threads;
              configureJetty(config);
              config.jetty.addConnector((server, http) -> connector(server, http, host, port, tls));
              for (HandlerType method :
                  List.of(
                      HandlerType.GET,
                      HandlerType.HEAD,
                      HandlerType.POST,
                      HandlerType.PUT,
                      HandlerType.PATCH,
                      HandlerType.DELETE)) {
                config.routes.addHttpHandler(
                    method, "*", context -> dispatcher.handle(context, resources));
              }
              config.routes.exception(
                  EndpointNotFound.class,
                  (unknownMethod, context) -> dispatcher.handle(context, resources));
            });
    start(host, port);
  }

  private static void configureJetty(JavalinConfig config) {
    config.jetty.modifyHttpConfiguration(
        http -> {
          // Jetty refuses paths that could confuse a file server. Tarn serves no files by path, and
          // its names may hold any of those characters.
          http.setUriCompliance(UriCompliance.UNSAFE);
          http.setRequestHeaderSize(MAX_HEADER_BYTES);
        });
    config.jetty.modifyServletContextHandler(
        context -> {
          context.getServletHandler().setDecodeAmbiguousURIs(true);
          context.setErrorHandler(new JsonErrorHandler());
        });
    config.jetty.modifyServer(
        server -> {
          server.insertHandler(new GracefulHandler());
          server.setStopTimeout(DRAIN.toMillis());
          server.setErrorHandler(new JsonErrorHandler());
        });
  }

  private static ServerConnector connector(
      Server server, HttpConfiguration http, String host, int port, @Nullable Tls tls) {
    if (tls != null) {
      // Health probes connect by IP address, so a request's host need not match the certificate.
      http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    }
    ServerConnector connector =
        new ServerConnector(
            server, tls == null ? null : tls.load(), new HttpConnectionFactory(http));
    connector.setAcceptQueueSize(1024);
    connector.setHost(host);
    connector.setPort(port);
    return connector;
  }

  private void start(String host, int port) {
    try {
      javalin.start();
    } catch (JavalinException e) {
      throw new StartupException(
          "Cannot listen on %s:%d: %s. Choose another --host or --port."
              .formatted(
                  host,
                  port,
                  requireNonNullElse(Throwables.getRootCause(e).getMessage(), "no such address")),
          e);
    }
  }

  public int port() {
    return javalin.port();
  }

  /** Stops taking requests, and lets those in progress finish. */
  @Override
  public void close() {
    javalin.stop();
  }

  /**
   * Reports the errors that Jetty raises itself, such as for a malformed URL, in the API's JSON
   * shape.
   */
  private static final class JsonErrorHandler extends ErrorHandler {
    @Override
    public boolean errorPageForMethod(String method) {
      return true;
    }

    @Override
    protected void generateResponse(
        org.eclipse.jetty.server.Request request,
        Response response,
        int code,
        String message,
        Throwable cause,
        Callback callback)
        throws IOException {
      String reason = code < 500 && message != null ? message : HttpStatus.getMessage(code);
      String json = Errors.of(code, "Cannot serve the request: " + reason + ".").reply().text();
      response.getHeaders().put("Content-Type", "application/json");
      response.write(true, UTF_8.encode(json), callback);
    }
  }
}
