//! Connections to Redis, opened on demand and reused.

use std::time::Duration;

use codewake_ports::{Error, Result};
use parking_lot::Mutex;
use redis::{Client, Connection, RedisError, RedisResult};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const REPLY_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Pool {
    client: Client,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    pub fn new(url: &str) -> Result<Self> {
        let client =
            Client::open(url).map_err(|cause| Error::invalid("REDIS_URL is malformed", cause))?;
        Ok(Self {
            client,
            idle: Mutex::default(),
        })
    }

    /// The commands may run twice, which delivery at least once allows.
    pub fn run<T>(&self, mut commands: impl FnMut(&mut Connection) -> RedisResult<T>) -> Result<T> {
        let reused = self.idle.lock().pop();
        if let Some(connection) = reused {
            // It may have been closed while a function was frozen, or lead to a demoted primary.
            match self.run_on(connection, &mut commands) {
                Ok(answer) => return Ok(answer),
                Err(_) => self.idle.lock().clear(),
            }
        }

        let connection = self.connect().map_err(|cause| self.outage(cause))?;
        self.run_on(connection, &mut commands)
            .map_err(|cause| self.outage(cause))
    }

    fn run_on<T>(
        &self,
        mut connection: Connection,
        commands: impl FnOnce(&mut Connection) -> RedisResult<T>,
    ) -> RedisResult<T> {
        let answer = commands(&mut connection)?;
        self.idle.lock().push(connection);
        Ok(answer)
    }

    fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(CONNECT_TIMEOUT)?;
        connection.set_read_timeout(Some(REPLY_TIMEOUT))?;
        connection.set_write_timeout(Some(REPLY_TIMEOUT))?;
        Ok(connection)
    }

    fn outage(&self, cause: RedisError) -> Error {
        let address = self.client.get_connection_info().addr();
        Error::unavailable(format_args!("Redis at {address}"), cause)
    }
}
