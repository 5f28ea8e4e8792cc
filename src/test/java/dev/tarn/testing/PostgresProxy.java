package dev.tarn.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A TCP proxy in front of Postgres that can lose a COMMIT or its answer. */
public final class PostgresProxy implements AutoCloseable {
  /** What happens to the next COMMIT of a change. Those of background work pass. */
  public enum Fault {
    NONE,
    LOSE_ANSWER,
    LOSE_ANSWER_AND_GO_DOWN,
    LOSE_COMMIT
  }

  /** Spots a statement on one connection: by its text at first, then by its prepared name. */
  private static final class Statement {
    private final Set<String> signs = new HashSet<>();
    private final Pattern prepare;

    Statement(String start) {
      // The text follows the statement's name, which tells it from a parameter that reads the same.
      signs.add("\0" + start);
      prepare = Pattern.compile("(S_\\d+)\0" + start);
    }

    boolean isIn(String bytes) {
      if (signs.stream().noneMatch(bytes::contains)) {
        return false;
      }
      prepare.matcher(bytes).results().forEach(name -> signs.add("\0" + name.group(1) + "\0"));
      return true;
    }
  }

  private final int postgresPort;
  private final ServerSocket listener =
      Scratch.unchecked(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Fault> fault = new AtomicReference<>(Fault.NONE);
  private final AtomicLong roundTrips = new AtomicLong();
  private volatile boolean down;

  public PostgresProxy() {
    this(TestPostgres.port());
  }

  public PostgresProxy(int postgresPort) {
    this.postgresPort = postgresPort;
    threads.execute(this::accept);
  }

  /** The same database through this proxy. */
  public String proxied(String url) {
    return url.replace(":" + postgresPort + "/", ":" + listener.getLocalPort() + "/");
  }

  public void onNextCommit(Fault next) {
    fault.set(next);
  }

  public boolean faultIsPending() {
    return fault.get() != Fault.NONE;
  }

  public long roundTrips() {
    return roundTrips.get();
  }

  public boolean isDown() {
    return down;
  }

  public void setDown(boolean isDown) {
    down = isDown;
    if (isDown) {
      sockets.forEach(this::drop);
    }
  }

  private void accept() {
    try {
      while (true) {
        connect(listener.accept());
      }
    } catch (IOException closed) {
      // The proxy was closed.
    }
  }

  private void connect(Socket client) throws IOException {
    if (down) {
      client.close();
      return;
    }
    try {
      Socket server = new Socket(InetAddress.getLoopbackAddress(), postgresPort);
      for (Socket socket : List.of(client, server)) {
        socket.setTcpNoDelay(true);
        sockets.add(socket);
      }
      Session session = new Session();
      threads.execute(() -> pump(client, server, session::passesRequest));
      threads.execute(() -> pump(server, client, bytes -> session.passesAnswer()));
    } catch (IOException postgresIsDown) {
      drop(client);
    }
  }

  /** Watches one connection for its COMMITs. */
  private final class Session {

    /** The everyday swap is a statement that commits by itself. */
    private final Statement swap = new Statement("with fence as");

    private final Statement change = new Statement("with input ");
    private final Statement commit = new Statement("COMMIT\0");
    private boolean holdsChange;

    private volatile Fault struck = Fault.NONE;

    boolean passesRequest(String bytes) {
      // Each ends in a Sync message.
      if (bytes.endsWith("S\0\0\0\4")) {
        roundTrips.incrementAndGet();
      }
      holdsChange |= change.isIn(bytes);
      boolean commits = commit.isIn(bytes);
      if (swap.isIn(bytes) || (commits && holdsChange)) {
        struck = fault.getAndSet(Fault.NONE);
      }
      holdsChange &= !commits;
      return struck != Fault.LOSE_COMMIT;
    }

    boolean passesAnswer() {
      if (struck == Fault.LOSE_ANSWER_AND_GO_DOWN) {
        setDown(true);
      }
      return struck == Fault.NONE;
    }
  }

  private void pump(Socket from, Socket to, Predicate<String> passes) {
    byte[] buffer = new byte[1 << 16];
    try {
      for (int n = from.getInputStream().read(buffer);
          n > 0;
          n = from.getInputStream().read(buffer)) {
        if (!passes.test(new String(buffer, 0, n, StandardCharsets.ISO_8859_1))) {
          break;
        }
        to.getOutputStream().write(buffer, 0, n);
      }
    } catch (IOException cut) {
      // Both ends are closed below.
    }
    drop(from);
    drop(to);
  }

  private void drop(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    setDown(true);
    threads.shutdownNow();
  }
}
