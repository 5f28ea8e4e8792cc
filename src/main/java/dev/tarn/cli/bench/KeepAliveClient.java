package dev.tarn.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.cli.client.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * One thread's keep-alive connection, opened again after a failure. It uses HttpCore alone, because
 * a full HTTP client would cost as much as the server that is being measured.
 */
final class KeepAliveClient implements AutoCloseable {
  private static final int MAX_KEPT_BYTES = 64 << 20;
  private static final Http1Config LIMITS =
      Http1Config.custom().setMaxLineLength(16 << 10).setMaxHeaderCount(1000).build();

  private final HttpRequestExecutor executor = new HttpRequestExecutor();
  private final HttpCoreContext context = HttpCoreContext.create();
  private final byte[] buffer = new byte[128 << 10];
  private final Endpoint endpoint;
  private @Nullable DefaultBHttpClientConnection connection;

  KeepAliveClient(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** Sends a request, and skips the reply's body. */
  Reply send(ClassicHttpRequest request) throws IOException {
    return exchange(request, false);
  }

  Reply fetch(ClassicHttpRequest request) throws IOException {
    return exchange(request, true);
  }

  /** For setting up and cleaning up, which cannot go on without an answer. */
  Reply call(ClassicHttpRequest request) {
    try {
      return fetch(request);
    } catch (IOException e) {
      throw new Failure("Cannot get an answer from %s: %s.".formatted(endpoint, e.getMessage()), e);
    }
  }

  private Reply exchange(ClassicHttpRequest request, boolean keepBody) throws IOException {
    long sentAt = System.nanoTime();
    boolean reusable = false;
    try {
      if (connection == null) {
        connection = connect();
      }
      ClassicHttpResponse response = executor.execute(request, connection, context);
      InputStream body =
          response.getEntity() == null
              ? InputStream.nullInputStream()
              : response.getEntity().getContent();
      var kept = new ByteArrayOutputStream();
      long bytes = 0;
      for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
        bytes += count;
        kept.write(buffer, 0, keepBody ? count : 0);
        if (kept.size() > MAX_KEPT_BYTES) {
          throw new ProtocolException("the answer is over 64 MiB");
        }
      }
      reusable = executor.keepAlive(request, response, connection, context);
      return new Reply(response.getCode(), bytes, System.nanoTime() - sentAt, kept.toString(UTF_8));
    } catch (HttpException e) {
      throw new IOException("the answer is not HTTP/1.1", e);
    } finally {
      if (!reusable) {
        close();
      }
    }
  }

  private DefaultBHttpClientConnection connect() throws IOException {
    String host = endpoint.uri().getHost();
    Socket socket = new Socket(Proxy.NO_PROXY);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(30_000);
    socket.connect(new InetSocketAddress(host, endpoint.port()), 10_000);
    if (endpoint.isSecure()) {
      var factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
      var tls = (SSLSocket) factory.createSocket(socket, host, endpoint.port(), true);
      SSLParameters parameters = tls.getSSLParameters();
      // Without this, a socket accepts a valid certificate of any host.
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      tls.setSSLParameters(parameters);
      socket = tls;
    }
    var opened = new DefaultBHttpClientConnection(LIMITS);
    opened.bind(socket);
    return opened;
  }

  @Override
  public void close() {
    Closer.close(connection, CloseMode.IMMEDIATE);
    connection = null;
  }
}
