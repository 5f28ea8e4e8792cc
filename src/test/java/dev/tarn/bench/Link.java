package dev.tarn.bench;

import dev.tarn.cli.bench.Endpoint;
import dev.tarn.testing.Scratch;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A relay to a server on loopback. The replies of all its connections share 100 Mbit/s. */
final class Link implements Closeable {
  private static final long NANOS_PER_BYTE = 80;

  private final ServerSocket listener =
      Scratch.unchecked(() -> new ServerSocket(0, 128, InetAddress.getLoopbackAddress()));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong busyUntil = new AtomicLong(System.nanoTime());

  /** Starts to relay, and returns the server as it is reached through the link. Call it once. */
  Endpoint to(Endpoint server) {
    threads.execute(() -> accept(server.uri().getPort()));
    return new Endpoint(
        URI.create("http://127.0.0.1:" + listener.getLocalPort() + server.uri().getRawPath()),
        server.headers());
  }

  private void accept(int port) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
        threads.execute(() -> relay(client, server, false));
        threads.execute(() -> relay(server, client, true));
      }
    } catch (IOException closed) {
      // The link was closed.
    }
  }

  private void relay(Socket from, Socket to, boolean paced) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[16 << 10];
      InputStream in = from.getInputStream();
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        if (paced) {
          awaitPassage(count);
        }
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException cut) {
      // One end has gone, and now the other is cut too.
    }
  }

  /**
   * Guava's RateLimiter would save up idle time, and let a burst through at the start of a turn.
   */
  private void awaitPassage(int bytes) {
    long now = System.nanoTime();
    long passed = busyUntil.updateAndGet(until -> Math.max(until, now) + bytes * NANOS_PER_BYTE);
    while (System.nanoTime() < passed) {
      LockSupport.parkNanos(passed - System.nanoTime());
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
