package dev.tarn.cli.access;

import dev.tarn.api.admin.ConsoleLinkRoute;
import dev.tarn.cli.client.ClientCommand;
import dev.tarn.cli.client.Output;
import java.util.Map;
import picocli.CommandLine.Command;

/** {@code tarn console}. */
@Command(
    name = "console",
    description = "Print a one-time link that signs a browser in to the console as you.")
public final class ConsoleCommand extends ClientCommand implements Runnable {
  @Override
  public void run() {
    String path =
        client().post("/tarn/v1/consoleLinks", Map.of(), ConsoleLinkRoute.ConsoleLink.class).path();
    output.note("Open this link within five minutes. It works once:");
    output.print(Output.harmless(connection.url() + path));
  }
}
