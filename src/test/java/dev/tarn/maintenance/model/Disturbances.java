package dev.tarn.maintenance.model;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.google.FakeGoogle.Interceptor.PASS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** The steps in which the collector meets a failing read or a commit. */
record Disturbances(Session session) {
  /** The commits that can make a file needed again, and so must be ordered with the collector. */
  private static final List<Write> RACING_WRITES =
      List.of(
          Write.ADD_AGAIN,
          Write.ADD_AGAIN,
          Write.ADD_AGAIN,
          Write.CHERRY_PICK,
          Write.ROLL_BACK,
          Write.SET_CURRENT,
          Write.TAG,
          Write.BRANCH,
          Write.STATISTICS,
          Write.OVERWRITE);

  /** Some reads fail for good, which a client does not retry, or once, which it does. */
  void maintainWithFailingReads(ModelTable table) {
    makeGarbage(table);
    int first = session.random().nextInt(6);
    int status = session.random().nextInt(5) == 0 ? 503 : 403;
    int count = status == 503 || session.random().nextBoolean() ? 1 : Integer.MAX_VALUE;
    AtomicInteger reads = new AtomicInteger();
    try (var failing =
        GOOGLE.intercept(
            table.folder(),
            (method, file) -> {
              boolean isRead = method.equals("GET") && file.endsWith(".avro");
              int number = isRead ? reads.getAndIncrement() - first : -1;
              return number >= 0 && number < count ? status : PASS;
            })) {
      session.maintain(table, session.anyServer());
    }
    if (reads.get() > first) {
      session.note(table, "read failed");
    }
  }

  /** Holds one of the collector's reads or deletes while the other server takes a commit. */
  void commitDuringCollection(ModelTable table) {
    Optional<String> complaint =
        duringCollection(table, other -> session.commit(table, session.pick(RACING_WRITES), other));
    assertThat(complaint).as("the complaint of :maintain").isEmpty();
  }

  /** Drops the table, half of the time in the middle of a collection, which may then fail. */
  void drop(ModelTable table, String query) {
    IntConsumer drop = server -> session.lake(server).api().delete(table.path() + query).ok();
    if (session.random().nextBoolean()) {
      duringCollection(table, drop);
    } else {
      drop.accept(session.anyServer());
    }
  }

  private Optional<String> duringCollection(ModelTable table, IntConsumer onOtherServer) {
    makeGarbage(table);
    int server = session.anyServer();
    String heldMethod = session.random().nextInt(3) == 0 ? "DELETE" : "GET";
    AtomicInteger callsToGo =
        new AtomicInteger(session.random().nextInt(heldMethod.equals("GET") ? 6 : 2));
    CompletableFuture<Void> held = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    CompletableFuture<Optional<String>> collection;
    try (var holding =
        GOOGLE.intercept(
            table.folder(),
            (method, file) -> {
              if (method.equals(heldMethod)
                  && !file.endsWith(".json")
                  && callsToGo.getAndDecrement() == 0
                  && held.complete(null)) {
                // The limit frees a request that has to wait for this very call.
                released.completeOnTimeout(null, 2, SECONDS).join();
              }
              return PASS;
            })) {
      collection = CompletableFuture.supplyAsync(() -> session.maintain(table, server));
      CompletableFuture.anyOf(held, collection).join();
      if (!held.complete(null)) {
        session.note(table, heldMethod + " held");
      }
      onOtherServer.accept(1 - server);
    } finally {
      released.complete(null);
    }
    return collection.join();
  }

  /** A whole collection runs after the writer has chosen its files, and before it commits. */
  void collectDuringCommit(ModelTable table) {
    makeGarbage(table);
    int server = session.anyServer();
    boolean removesSnapshots = session.random().nextBoolean();
    session.commit(
        table,
        session.pick(RACING_WRITES),
        server,
        () -> {
          if (removesSnapshots) {
            session.writer(table, 1 - server).removeSnapshots();
          }
          assertThat(session.maintain(table, 1 - server))
              .as("the complaint of :maintain")
              .isEmpty();
        });
  }

  /** Gives the collector that follows some work to be disturbed in. */
  private void makeGarbage(ModelTable table) {
    session.commit(
        table,
        session.pick(List.of(Write.OVERWRITE, Write.APPEND, Write.COMPACT)),
        session.anyServer(),
        () -> {});
    session.check(table);
  }
}
