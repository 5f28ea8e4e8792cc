package dev.tarn.rig;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.compression.gzip.GzipCompression;
import org.eclipse.jetty.compression.server.CompressionHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Iceberg's REST servlet over its JDBC catalog. It has no authentication, so it is on loopback. */
public final class Baseline {
  private Baseline() {}

  /**
   * Takes two ports, then the catalog's properties as {@code key=value}; the database's password is
   * in {@code PGPASSWORD}. Only the second port compresses, so that no other work pays for that.
   */
  public static void main(String[] arguments) throws Exception {
    Map<String, String> properties = new HashMap<>();
    properties.put("jdbc.password", System.getenv("PGPASSWORD"));
    for (String argument : List.of(arguments).subList(2, arguments.length)) {
      String[] property = argument.split("=", 2);
      properties.put(property[0], property[1]);
    }
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.initialize("baseline", properties);

    Server server = new Server();
    ServletContextHandler plain = serve(catalog, server, arguments[0]);
    ServletContextHandler compressing = serve(catalog, server, arguments[1]);
    CompressionHandler gzip = new CompressionHandler();
    gzip.putCompression(new GzipCompression());
    compressing.insertHandler(gzip);
    server.setHandler(new Handler.Sequence(plain, compressing));
    server.start();
    server.join();
  }

  private static ServletContextHandler serve(JdbcCatalog catalog, Server server, String port) {
    ServerConnector connector = new ServerConnector(server);
    connector.setHost("127.0.0.1");
    connector.setPort(Integer.parseInt(port));
    connector.setName(port);
    server.addConnector(connector);
    ServletContextHandler context = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
    context.setVirtualHosts(List.of("@" + port));
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    return context;
  }
}
