import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;

/** Echoes bytes, and says "bye" to a client that is idle for 5 s. */
class Echo {
  public static void main(String[] arguments) throws IOException {
    var listener = new ServerSocket(Integer.parseInt(System.getenv("PORT")), 50, InetAddress.getLoopbackAddress());
    while (true) {
      var client = listener.accept();
      new Thread(() -> serve(client)).start();
    }
  }

  static void serve(Socket client) {
    try (client) {
      client.setSoTimeout(5000);
      try {
        client.getInputStream().transferTo(client.getOutputStream());
      } catch (SocketTimeoutException idle) {
        client.getOutputStream().write("bye\n".getBytes());
      }
    } catch (IOException gone) {
      // The client has reset the connection.
    }
  }
}
